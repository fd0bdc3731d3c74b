//! Mirror images of a tile within its cell.

use crate::geometry::{DVec2, PixelMask, Shape, Side, Sides};

/// One of the eight symmetries of a square: an optional swap of x and y, then an optional reversal
/// of each. Any sequence of flips reduces to one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flip {
    pub(super) swap: bool,
    pub(super) reverse_x: bool,
    pub(super) reverse_y: bool,
}

impl Flip {
    pub const NONE: Self = Self { swap: false, reverse_x: false, reverse_y: false };
    pub const HORIZONTAL: Self = Self { reverse_x: true, ..Self::NONE };
    pub const VERTICAL: Self = Self { reverse_y: true, ..Self::NONE };
    pub const DIAGONAL: Self = Self { swap: true, ..Self::NONE };

    /// This flip followed by another.
    pub fn then(self, next: Self) -> Self {
        let (x, y) = (self.reverse_x, self.reverse_y);
        let (x, y) = if next.swap { (y, x) } else { (x, y) };
        Self {
            swap: self.swap ^ next.swap,
            reverse_x: x ^ next.reverse_x,
            reverse_y: y ^ next.reverse_y,
        }
    }

    pub fn bits(self) -> u32 {
        u32::from(self.swap) | u32::from(self.reverse_x) << 1 | u32::from(self.reverse_y) << 2
    }

    /// Flips about the origin.
    #[inline]
    pub fn point(self, DVec2 { x, y }: DVec2) -> DVec2 {
        let (x, y) = if self.swap { (y, x) } else { (x, y) };
        DVec2::new(if self.reverse_x { -x } else { x }, if self.reverse_y { -y } else { y })
    }

    /// Flips a checked shape about the origin.
    pub fn shape(self, shape: &Shape) -> Shape {
        if self == Self::NONE {
            return shape.clone();
        }
        shape.flipped(&|point| self.point(point.into()).rounded(), &|mask| self.mask(mask))
    }

    /// Where the least corner of a cell goes, when it is flipped within the cell.
    pub fn corner(self, cell_size: DVec2) -> DVec2 {
        let far_side = |reversed: bool, size: f64| if reversed { size } else { 0.0 };
        DVec2::new(far_side(self.reverse_x, cell_size.x), far_side(self.reverse_y, cell_size.y))
    }

    pub fn sides(self, sides: Sides) -> Sides {
        sides.iter().map(|side| Side::facing(self.point(side.normal().into()).rounded())).collect()
    }

    pub fn mask(self, mask: &PixelMask) -> PixelMask {
        let mask = if self.swap { mask.flipped_diagonally() } else { mask.clone() };
        let mask = if self.reverse_x { mask.flipped_horizontally() } else { mask };
        if self.reverse_y { mask.flipped_vertically() } else { mask }
    }
}
