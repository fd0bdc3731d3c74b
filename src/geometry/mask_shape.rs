//! A pixel mask stretched over a box: a solid whose parts are its merged rectangles.

use std::ops::ControlFlow;

use super::part_search::PartSearch;
use super::real::{DVec2, Real};
use super::{Aabb, DAabb, Fault, PixelMask, Vec2, check_positive};

/// A long cast is cut into stretches of this many pixels, so that it visits only the rectangles
/// near its path and not all those in its bounding box.
const STRETCH_PIXELS: f64 = 32.0;

#[derive(PartialEq)]
pub(crate) struct MaskShape {
    pub pixels: PixelMask,
    pub area: Aabb,
    pub pixel_size: DVec2,
    /// Whether `f32` represents every line between pixels exactly. If so, tests on bits agree with
    /// tests on rectangles.
    pub is_exact: bool,
}

impl MaskShape {
    pub fn new(pixels: PixelMask, area: Aabb) -> Self {
        let DAabb { min, max } = area.into();
        let (columns, rows) = (pixels.width(), pixels.height());
        let size = max - min;
        let pixel_size = DVec2::new(size.x / f64::from(columns), size.y / f64::from(rows));
        let is_exact = |start: f64, step: f64, count: u32| {
            let mut lines = (0..=count).map(|line| start + step * f64::from(line));
            f64::from(step as f32) == step && lines.all(|line| f64::from(line as f32) == line)
        };
        let is_exact =
            is_exact(min.x, pixel_size.x, columns) && is_exact(min.y, pixel_size.y, rows);
        Self { pixels, area, pixel_size, is_exact }
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.area.check()?;
        let half = self.area.size() * 0.5;
        check_positive("mask width", half.x).and(check_positive("mask height", half.y))
    }

    /// Converts a box from pixels to the shape's coordinates.
    #[inline]
    pub fn to_local(&self, pixels: Aabb) -> Aabb {
        let corner = |corner: Vec2| {
            let (corner, size) = (DVec2::from(corner), self.pixel_size);
            (DVec2::new(corner.x * size.x, corner.y * size.y) + self.area.min.into()).rounded()
        };
        Aabb::new(corner(pixels.min), corner(pixels.max))
    }

    /// Converts a point from the shape's coordinates to pixels.
    #[inline]
    pub fn to_pixels(&self, point: DVec2) -> [f64; 2] {
        let point = point - self.area.min.into();
        [point.x / self.pixel_size.x, point.y / self.pixel_size.y]
    }

    /// Around the solid pixels, or a box of no size if there are none.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.to_local(self.pixels.solid_bounds().unwrap_or_default())
    }

    pub fn rectangles(&self) -> impl Iterator<Item = Aabb> {
        self.pixels.rectangles().map(|rectangle| self.to_local(rectangle))
    }

    /// Visits the rectangles that a search reaches, some of them more than once.
    pub(super) fn visit(
        &self,
        search: &PartSearch,
        mut visit: impl FnMut(Aabb) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((first, last)) = search.span(self.bounds()) else {
            return ControlFlow::Continue(());
        };
        let stride = (self.pixel_size * STRETCH_PIXELS).extent().most(search.width());
        let length =
            (search.motion.extent() * (last - first)).least(self.area.size().length().into());
        let stretches = ((length / stride) as u32).clamp(1, PixelMask::MAX_SIDE);
        let time =
            |stretch: u32| first + (last - first) * f64::from(stretch) / f64::from(stretches);
        let rounding = DAabb::from(self.area).scale() * f64::from(f32::EPSILON);
        for stretch in (0..stretches).take_while(|&stretch| time(stretch) <= search.max_t()) {
            let region = search.covered(time(stretch), time(stretch + 1)).grown(rounding);
            let [min, max] = [region.min, region.max].map(|p| self.to_pixels(p).map(|v| v as f32));
            let near = self.pixels.rectangles_near(Aabb::new(min, max));
            near.map(|rectangle| self.to_local(rectangle))
                .filter(|&rectangle| search.touches(rectangle))
                .try_for_each(&mut visit)?;
        }
        ControlFlow::Continue(())
    }
}
