//! A canvas that collects SVG paths.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::canvas::Canvas;
use super::painter::{around, bounds_of, longer_side};
use super::role::Role;
use super::svg_paths::SvgPaths;
use crate::geometry::{Aabb, Vec2};

const DEFAULT_SIZE: u32 = 1000;
const MAX_SIZE: u32 = 4096;
/// Blank pixels around the view, so that outlines on its edge are whole.
pub(super) const MARGIN: f64 = 8.0;
/// A mark up to this many pixels across is a speck. When there are very many, they are rasterized.
const SPECK_PIXELS: f64 = 2.0;

/// A [`Canvas`] that makes an SVG picture with a legend; `to_string` gives its text.
///
/// The picture has y down. It stands alone or sits in an HTML page, and text in it stays text.
/// Where there are very many marks of a pixel or two, it shows only the pixels that they cover,
/// so that millions of bodies or tiles still make a file that opens.
#[derive(Clone, Debug)]
pub struct Svg {
    view: Aabb,
    /// Pixels for each unit of the world.
    scale: f64,
    pub(super) title: String,
    pub(super) paths: BTreeMap<(Role, PaintStyle), SvgPaths>,
    pub(super) labels: Vec<([f64; 2], String, Role)>,
    bytes: usize,
    pub(super) is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PaintStyle {
    Fill,
    FillAndOutline,
    Outline,
}

impl Svg {
    /// Once a picture holds this many bytes of marks it takes no more, and says so in its legend.
    pub const MAX_BYTES: usize = 64 << 20;

    /// An empty picture of `view`, 1,000 pixels on its longer side.
    pub fn new(view: Aabb) -> Self {
        Self::with_size(view, DEFAULT_SIZE)
    }

    /// An empty picture of `view` with this many pixels, from 1 to 4,096, on its longer side.
    pub fn with_size(view: Aabb, pixels: u32) -> Self {
        let is_usable =
            view.min.x <= view.max.x && view.min.y <= view.max.y && longer_side(view).is_finite();
        let view = if is_usable { view } else { Aabb::default() };
        // A view of zero size gives no scale, so widen it around its point.
        let view = if longer_side(view) > 0.0 {
            view
        } else {
            around(view.min, view.min.length().max(1e6) / 1e6)
        };
        let scale = f64::from(pixels.clamp(1, MAX_SIZE)) / f64::from(longer_side(view));
        let (title, paths, labels) = Default::default();
        Self { view, scale, title, paths, labels, bytes: 0, is_cut_short: false }
    }

    /// Puts a line of text above the picture.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// What the picture shows: the view that it was given, made usable if that had no size.
    pub fn view(&self) -> Aabb {
        self.view
    }

    /// The width and height of the drawing, in pixels.
    pub(super) fn size(&self) -> [f64; 2] {
        self.pixel(self.view.max).map(|edge| (edge + MARGIN).round())
    }

    fn pixel(&self, point: Vec2) -> [f64; 2] {
        let along =
            |value: f32, start: f32| (f64::from(value) - f64::from(start)) * self.scale + MARGIN;
        [along(point.x, self.view.min.x), along(point.y, self.view.min.y)]
    }

    fn has_room(&mut self) -> bool {
        self.is_cut_short |= self.bytes >= Self::MAX_BYTES;
        !self.is_cut_short
    }

    fn add(
        &mut self,
        role: Role,
        style: PaintStyle,
        bounds: Aabb,
        write: impl FnOnce(&mut String),
    ) {
        let extent = f64::from(longer_side(bounds)) * self.scale;
        let ([x, y], size) = (self.pixel(bounds.center()), self.size());
        if !((x + y + extent).is_finite() && self.has_room()) {
            return;
        }
        let speck =
            (extent <= SPECK_PIXELS).then(|| [bounds.min, bounds.max].map(|at| self.pixel(at)));
        let paths = self.paths.entry((role, style)).or_default();
        self.bytes -= paths.bytes();
        match speck {
            Some(corners) => paths.add_speck(corners, size, write),
            None => paths.add(write),
        }
        self.bytes += paths.bytes();
    }

    fn add_points(&mut self, points: &[Vec2], role: Role, style: PaintStyle) {
        let (scale, start) = (self.scale, self.pixel(Vec2::ZERO));
        let pixel = |point: &Vec2| {
            [f64::from(point.x) * scale + start[0], f64::from(point.y) * scale + start[1]]
        };
        if points.is_empty() || !points.iter().all(|point| (point.x + point.y).is_finite()) {
            return;
        }
        self.add(role, style, bounds_of(points), |path| {
            // Areas of opposite winding in one path would cancel where they overlap.
            let turns =
                points.windows(2).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]));
            let is_reversed = turns.sum::<f32>() < 0.0;
            for step in 0..points.len() {
                let [x, y] =
                    pixel(&points[if is_reversed { points.len() - 1 - step } else { step }])
                        .map(rounded);
                _ = write!(path, "{}{x} {y}", if step == 0 { 'M' } else { ' ' });
            }
            if points.len() > 2 {
                path.push('Z');
            }
        });
    }
}

/// To a hundredth of a pixel.
pub(super) fn rounded(pixels: f64) -> f64 {
    (pixels * 100.0).round() / 100.0 + 0.0
}

fn style_of(role: Role) -> PaintStyle {
    if role.is_area() { PaintStyle::FillAndOutline } else { PaintStyle::Outline }
}

impl Canvas for Svg {
    fn line(&mut self, from: Vec2, to: Vec2, role: Role) {
        self.add_points(&[from, to], role, PaintStyle::Outline);
    }

    fn fill(&mut self, corners: &[Vec2], role: Role) {
        self.add_points(corners, role, PaintStyle::Fill);
    }

    fn polygon(&mut self, corners: &[Vec2], role: Role) {
        self.add_points(corners, role, style_of(role));
    }

    fn circle(&mut self, center: Vec2, radius: f32, role: Role) {
        let [x, y] = self.pixel(center);
        let r = rounded(f64::from(radius) * self.scale).max(0.01);
        self.add(role, style_of(role), around(center, radius), |path| {
            let (left, y, across) = (rounded(x - r), rounded(y), 2.0 * r);
            _ = write!(path, "M{left} {y}a{r} {r} 0 0 1 {across} 0a{r} {r} 0 0 1 -{across} 0");
        });
    }

    fn label(&mut self, position: Vec2, text: &str, role: Role) {
        const LONGEST: usize = 80;
        const MARKUP_BYTES: usize = 60;
        if (position.x + position.y).is_finite() && self.has_room() {
            let text: String = text.chars().take(LONGEST).collect();
            self.bytes += text.len() + MARKUP_BYTES;
            self.labels.push((self.pixel(position), text, role));
        }
    }
}
