//! Bodies as the peers read them, and the scalar narrow phase that they share.

/// `[min_x, min_y, max_x, max_y]`.
pub type Bounds = [f32; 4];
/// The two bodies, the normal and the depth.
pub type Contact = (u32, u32, [f32; 2], f32);

pub trait Set: Copy {
    fn count(self) -> u32;

    fn bounds(self, body: u32) -> Bounds;

    fn contact(self, a: u32, other: Self, b: u32) -> Option<Contact>;

    fn all_bounds(self) -> impl Iterator<Item = (u32, Bounds)> {
        (0..self.count()).map(move |body| (body, self.bounds(body)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Circles<'a>(pub [&'a [f32]; 3]);

impl Circles<'_> {
    /// `[x, y, radius]`.
    #[inline]
    pub fn get(self, body: u32) -> [f32; 3] {
        let ([xs, ys, radii], body) = (self.0, body as usize);
        [xs[body], ys[body], radii[body]]
    }
}

impl Set for Circles<'_> {
    fn count(self) -> u32 {
        self.0[0].len() as u32
    }

    #[inline]
    fn bounds(self, body: u32) -> Bounds {
        let [x, y, radius] = self.get(body);
        [x - radius, y - radius, x + radius, y + radius]
    }

    #[inline]
    fn contact(self, a: u32, other: Self, b: u32) -> Option<Contact> {
        let ([ax, ay, a_radius], [bx, by, b_radius]) = (self.get(a), other.get(b));
        let (dx, dy, reach) = (bx - ax, by - ay, a_radius + b_radius);
        let squared = dx * dx + dy * dy;
        (squared < reach * reach).then(|| {
            let distance = squared.sqrt();
            let normal = if distance > 0.0 { [dx / distance, dy / distance] } else { [1.0, 0.0] };
            (a, b, normal, reach - distance)
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Boxes<'a>(pub [&'a [f32]; 4]);

impl Set for Boxes<'_> {
    fn count(self) -> u32 {
        self.0[0].len() as u32
    }

    #[inline]
    fn bounds(self, body: u32) -> Bounds {
        let ([min_x, min_y, max_x, max_y], body) = (self.0, body as usize);
        [min_x[body], min_y[body], max_x[body], max_y[body]]
    }

    #[inline]
    fn contact(self, a: u32, other: Self, b: u32) -> Option<Contact> {
        let (first, second) = (self.bounds(a), other.bounds(b));
        let way_out = |axis: usize| {
            let (ahead, back) = (first[axis + 2] - second[axis], second[axis + 2] - first[axis]);
            if ahead <= back { (1.0, ahead) } else { (-1.0, back) }
        };
        let ((x, x_depth), (y, y_depth)) = (way_out(0), way_out(1));
        let (normal, depth) =
            if x_depth <= y_depth { ([x, 0.0], x_depth) } else { ([0.0, y], y_depth) };
        (depth > 0.0).then_some((a, b, normal, depth))
    }
}
