//! Choosing what part of the plane a picture of bodies shows.

use hitgrid::scenes::Columns;
use hitgrid::{Aabb, Vec2};

/// On each side, at most one body in this many counts as an outlier.
const BODIES_PER_OUTLIER: usize = 200;
/// Outliers are left out if they would shrink the rest to less than this share of the picture.
const LEAST_SHARE: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub area: Aabb,
    leaves_out_outliers: bool,
}

impl View {
    pub fn of(columns: Columns) -> Self {
        if columns.is_empty() {
            return Self { area: Aabb::default(), leaves_out_outliers: false };
        }
        let mut edges = match columns {
            Columns::Boxes(edges) => edges.map(<[f32]>::to_vec),
            Columns::Circles([xs, ys, radii]) => [(xs, -1.0), (ys, -1.0), (xs, 1.0), (ys, 1.0)]
                .map(|(centers, sign)| {
                    centers.iter().zip(radii).map(|(c, r)| c + sign * r).collect()
                }),
        };
        let mut without = |outliers: usize| {
            let mut edge =
                |side: usize, rank| *edges[side].select_nth_unstable_by(rank, f32::total_cmp).1;
            let last = columns.len() - 1 - outliers;
            Aabb::new([edge(0, outliers), edge(1, outliers)], [edge(2, last), edge(3, last)])
        };
        let (all, most) = (without(0), without(columns.len() / BODIES_PER_OUTLIER));
        let leaves_out_outliers = side(most) > 0.0 && side(most) < LEAST_SHARE * side(all);
        Self { area: if leaves_out_outliers { most } else { all }, leaves_out_outliers }
    }

    /// The square around the view.
    pub fn square(self) -> Aabb {
        let half_size = Vec2::new(0.5, 0.5) * side(self.area);
        Aabb::new(self.area.center() - half_size, self.area.center() + half_size)
    }

    /// What to add to a caption.
    pub fn remark(self) -> &'static str {
        if self.leaves_out_outliers { "; the farthest are out of view" } else { "" }
    }
}

fn side(area: Aabb) -> f32 {
    area.size().x.max(area.size().y)
}
