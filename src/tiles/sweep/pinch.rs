//! Seams, for movers without width.
//!
//! A ray along a seam, or through the point where two corners meet, enters neither solid. It is
//! stopped where it touches one on its left and another on its right at the same moment.

use super::keepout::{Graze, Keepout};
use super::piece::Piece;
use super::solid::Solid;
use super::touch::{Face, Path, Touch};
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise};

/// What one ray has grazed so far.
pub(crate) struct Pinches<N> {
    /// The ray's origin, from the position of the path.
    tip: Precise,
    /// On the left and on the right.
    grazes: [Vec<(Graze, N)>; 2],
}

impl<N: Copy> Pinches<N> {
    pub fn new(tip: Precise) -> Self {
        Self { tip, grazes: [Vec::new(), Vec::new()] }
    }

    /// Reports each place where this solid and an earlier one close the way, and both their names.
    /// Its `t` is below zero if the ray starts in the seam.
    pub fn add(
        &mut self,
        name: N,
        solid: &Solid,
        path: &Path,
        mut found: impl FnMut(Touch<N>, [N; 2]),
    ) {
        let (path, tip) = (&path.among(solid.origin.extent()), Extent::around([self.tip]));
        solid.for_each_piece(path.cover(tip), &mut |target| {
            let Some(graze) = Keepout::new(&Piece::Box(tip), target).graze(path) else { return };
            let leading = Touch::on(Face::at_corner(graze.normal, path.from), graze.from);
            if path.order(graze.to, 0.0).is_le() || leading.on_sides(solid.sides).is_none() {
                return;
            }
            let side = usize::from(!graze.piece_on_left);
            for &other in &self.grazes[1 - side] {
                let pair = if side == 0 { [(graze, name), other] } else { [other, (graze, name)] };
                if let Some(touch) = self.closing(pair, path) {
                    found(touch, [name, other.1]);
                }
            }
            self.grazes[side].push((graze, name));
        });
    }

    fn closing(&self, [left, right]: [(Graze, N); 2], path: &Path) -> Option<Touch<N>> {
        let t = left.0.from.most(right.0.from);
        let t = if path.order(t, 0.0).is_eq() { 0.0 } else { t };
        if path.order(t, left.0.to.least(right.0.to).least(path.limit)).is_gt() {
            return None;
        }
        let face = |(graze, name): (Graze, N)| {
            let position = path.at(t);
            Face { point: position + self.tip, ..Face::at_corner(graze.normal, position) }
                .named(name)
        };
        // The solid that comes later is the one that closes the way.
        let faces = match path.order(left.0.from, right.0.from) {
            std::cmp::Ordering::Less => [right, right],
            std::cmp::Ordering::Equal => [left, right],
            std::cmp::Ordering::Greater => [left, left],
        };
        Some(Touch { t, faces: faces.map(face) })
    }
}
