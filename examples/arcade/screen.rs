//! Drawing with macroquad in a world's coordinates, and the two canvases built on that.

use hitgrid::draw::{Canvas, Painter, Role};
use hitgrid::{Aabb, BodyRef, Pose, Shape, TileLayer, Vec2};
use macroquad::prelude::{self as mq, Color};

pub const BACKDROP: Color = Color::from_hex(0x11141c);
pub const TEXT: Color = Color::from_hex(0xf2f0e6);
pub const DIM_TEXT: Color = Color::from_hex(0xa3adc2);

/// A circle with a radius of fewer pixels than this is drawn as a square, which costs less.
const SPECK: f32 = 1.5;
/// A circle with a radius of fewer pixels than this gets no outline.
const DOT: f32 = 5.0;

/// Writes a line of text at a pixel.
pub fn write(text: &str, [x, y]: [f32; 2], color: Color) {
    mq::draw_text(text, x, y, 16.0, color);
}

pub fn role_color(role: Role) -> Color {
    let [red, green, blue] = role.color();
    Color::from_rgba(red, green, blue, 255)
}

/// A part of the window that shows a part of the world. As a [`Canvas`], it draws hitboxes.
#[derive(Clone, Copy)]
pub struct Screen {
    /// All of the world that is in sight.
    pub view: Aabb,
    /// The pixels in one unit of the world.
    pub scale: f32,
    area: Aabb,
}

impl Screen {
    /// Shows `subject` as large as it fits in an area of pixels.
    pub fn fit(subject: Aabb, area: Aabb) -> Self {
        let size = Vec2::new(area.size().x.max(1.0), area.size().y.max(1.0));
        let scale = (size.x / subject.size().x).min(size.y / subject.size().y);
        let reach = size / (2.0 * scale);
        Self { view: Aabb::new(subject.center() - reach, subject.center() + reach), scale, area }
    }

    pub fn pixel_at(&self, point: Vec2) -> mq::Vec2 {
        let pixel = self.area.min + (point - self.view.min) * self.scale;
        mq::vec2(pixel.x, pixel.y)
    }

    pub fn point_at(&self, pixel: Vec2) -> Vec2 {
        self.view.min + (pixel - self.area.min) / self.scale
    }

    pub fn rectangle(&self, edges: Aabb, color: Color) {
        let (corner, size) = (self.pixel_at(edges.min), edges.size() * self.scale);
        mq::draw_rectangle(corner.x, corner.y, size.x, size.y, color);
    }

    pub fn outline(&self, Aabb { min, max }: Aabb, color: Color) {
        for corner in [Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)] {
            self.stroke(min, corner, 1.0, color);
            self.stroke(corner, max, 1.0, color);
        }
    }

    /// A box with a darker lower edge, which makes it look raised.
    pub fn block(&self, edges: Aabb, color: Color) {
        self.rectangle(edges, color);
        let foot = Aabb::new([edges.min.x, edges.max.y - 2.0], edges.max);
        self.rectangle(foot, mq::BLACK.with_alpha(0.3));
    }

    pub fn disc(&self, center: Vec2, radius: f32, color: Color) {
        let (mq::Vec2 { x, y }, radius) = (self.pixel_at(center), radius * self.scale);
        if radius < SPECK {
            let side = (2.0 * radius).max(1.0);
            mq::draw_rectangle(x - side / 2.0, y - side / 2.0, side, side, color);
        } else {
            mq::draw_poly(x, y, sides_for(radius), radius, 0.0, color);
        }
    }

    /// A line, `width` pixels wide.
    pub fn stroke(&self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let (from, to) = (self.pixel_at(from), self.pixel_at(to));
        mq::draw_line(from.x, from.y, to.x, to.y, width, color);
    }

    /// Fills the triangles between a hub and each two neighbors on a rim.
    pub fn fan(&self, hub: Vec2, rim: &[Vec2], color: Color) {
        for ends in rim.windows(2) {
            let [a, b, c] = [hub, ends[0], ends[1]].map(|corner| self.pixel_at(corner));
            mq::draw_triangle(a, b, c, color);
        }
    }

    pub fn shape(&self, shape: &Shape, pose: impl Into<Pose>, color: Color) {
        Painter::new(&mut Flat(self, color), self.view).shape(shape, pose, Role::Body);
    }

    pub fn body(&self, body: BodyRef, color: Color) {
        self.shape(body.shape(), body.pose(), color);
    }

    /// A body with eyes.
    pub fn hero(&self, body: BodyRef, color: Color) {
        self.body(body, color);
        for x in [-2.5, 2.5] {
            self.disc(body.position() + Vec2::new(x, -1.5), 2.0, mq::WHITE);
            self.disc(body.position() + Vec2::new(x, -1.5), 1.0, BACKDROP);
        }
    }

    /// A checkered floor, with a layer's solid tiles on it as walls.
    pub fn room(&self, layer: &TileLayer, floor: Color, walls: Color) {
        let Some(extent) = layer.extent() else { return };
        for row in extent.min.row..=extent.max.row {
            for column in extent.min.column..=extent.max.column {
                let shade = if (row + column) % 2 == 0 { floor } else { floor.with_alpha(0.85) };
                self.rectangle(layer.cell_bounds([column, row]), shade);
            }
        }
        Painter::new(&mut Flat(self, walls), self.view).hide(Role::PassableTile).tile_layer(layer);
    }

    /// Paints over all that lies outside a box.
    pub fn crop_to(&self, edges: Aabb) {
        let (min, max) = (self.pixel_at(edges.min), self.pixel_at(edges.max));
        let (width, height) = (mq::screen_width(), mq::screen_height());
        mq::draw_rectangle(0.0, 0.0, width, min.y, BACKDROP);
        mq::draw_rectangle(0.0, max.y, width, height, BACKDROP);
        mq::draw_rectangle(0.0, 0.0, min.x, height, BACKDROP);
        mq::draw_rectangle(max.x, 0.0, width, height, BACKDROP);
    }
}

fn sides_for(radius: f32) -> u8 {
    (6.0 + radius).min(64.0) as u8
}

impl Canvas for Screen {
    fn line(&mut self, from: Vec2, to: Vec2, role: Role) {
        self.stroke(from, to, if role == Role::SolidSide { 3.0 } else { 1.0 }, role_color(role));
    }

    fn fill(&mut self, corners: &[Vec2], role: Role) {
        Flat(self, role_color(role).with_alpha(0.3)).fill(corners, role);
    }

    fn circle(&mut self, center: Vec2, radius: f32, role: Role) {
        let (color, pixels) = (role_color(role), radius * self.scale);
        if pixels < DOT {
            return self.disc(center, radius, color);
        }
        self.disc(center, radius, color.with_alpha(0.3));
        let center = self.pixel_at(center);
        mq::draw_poly_lines(center.x, center.y, sides_for(pixels), pixels - 1.0, 0.0, 1.0, color);
    }
}

/// A canvas that fills everything with one color, so that a game's hitboxes can be its art.
struct Flat<'a>(&'a Screen, Color);

impl Canvas for Flat<'_> {
    fn line(&mut self, _: Vec2, _: Vec2, _: Role) {}

    fn fill(&mut self, corners: &[Vec2], _: Role) {
        if let [hub, rim @ ..] = corners {
            self.0.fan(*hub, rim, self.1);
        }
    }

    fn circle(&mut self, center: Vec2, radius: f32, _: Role) {
        self.0.disc(center, radius, self.1);
    }
}
