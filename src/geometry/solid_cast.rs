//! Casts between shapes of any kind, each taken as one solid.

use super::convex_cast::{Entry, Graze, Passage};
use super::parts::Reach;
use super::real::{Precise, Real};
use super::{PlacedShape, ShapeHit, Vec2};

/// Parts met within this share of the best time so far may tie with it, so they are still tried.
const TIE_SLACK: f64 = 1e-9;

/// The first meeting of a mover with a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strike {
    pub entry: Entry,
    /// Of the mover and of the target.
    pub parts: [u32; 2],
    /// A bound on the rounding of lengths there.
    rounding: f64,
}

impl Strike {
    pub fn hit(self, point: Precise) -> ShapeHit {
        ShapeHit {
            t: self.entry.t as f32,
            point: point.rounded(),
            normal: self.entry.normal.rounded(),
            started_inside: self.entry.started_inside,
            part: self.parts[1] as usize,
        }
    }

    fn reversed(self) -> Self {
        let entry = Entry { normal: -self.entry.normal, ..self.entry };
        Self { entry, parts: [self.parts[1], self.parts[0]], ..self }
    }
}

impl PlacedShape<'_> {
    /// Where this shape, moving by `motion * t`, first meets the target. A time that rounds to
    /// `max_t` counts, so a cast cut short at a reported hit finds it again.
    pub(crate) fn sweep(self, motion: Precise, max_t: f32, target: PlacedShape) -> Option<Strike> {
        if target.overlaps(self) {
            let contact = target.contact(self);
            let normal = contact.map_or(Vec2::X, |contact| contact.normal).into();
            let parts = contact.map_or([0; 2], |c| [c.part_b() as u32, c.part_a() as u32]);
            let entry = Entry { t: 0.0, normal, started_inside: true, at_corner: false };
            return Some(Strike { entry, parts, rounding: 0.0 });
        }
        if max_t == 0.0 || motion == Precise::ZERO {
            return None;
        }
        let max_t = max_t.least(f32::MAX);
        let limit = f64::from(max_t) * (1.0 + f64::from(f32::EPSILON));
        let strike = match (self.as_convex(), target.as_convex()) {
            (Some(mover), Some(target)) => match mover.passage(motion, &target) {
                Passage::Hit(entry) => Some(Strike { entry, parts: [0; 2], rounding: 0.0 }),
                _ => None,
            },
            // The seams that matter are those of the solid, so it is the one to stand still.
            (None, Some(_)) => target.sweep_solid(-motion, limit, self).map(Strike::reversed),
            _ => self.sweep_solid(motion, limit, target),
        };
        strike.filter(|strike| strike.entry.t as f32 <= max_t)
    }

    fn sweep_solid(self, motion: Precise, max_t: f64, target: PlacedShape) -> Option<Strike> {
        let reach = Reach::along(motion, max_t);
        let mut first = None::<Strike>;
        let (mut grazed_left, mut grazed_right) = (false, false);
        self.for_each_pair(target, &reach, |parts, a, b| match a.passage(motion, b) {
            Passage::Hit(entry)
                if first.is_none_or(|f| (entry.t, parts) < (f.entry.t, f.parts)) =>
            {
                first = Some(Strike { entry, parts, rounding: a.rounding_with(b) });
                reach.max_t.set(max_t.least(entry.t * (1.0 + TIE_SLACK)));
            }
            Passage::Graze(graze) => {
                grazed_left |= graze.left;
                grazed_right |= graze.right;
            }
            _ => {}
        });
        if grazed_left
            && grazed_right
            && let Some(pinch) = self.first_pinch(motion, target, &reach)
            && first.is_none_or(|first| pinch.entry.t < first.entry.t)
        {
            first = Some(pinch);
        }
        let mut first = first?;
        if first.entry.at_corner {
            // With the mover at the origin, small steps are not lost to rounding.
            let there = Self { position: Precise::ZERO, ..self };
            let target = target.moved(-self.position).moved(-motion * first.entry.t);
            let outer = there.outer_normal(motion, target, first.rounding);
            first.entry.normal = outer.unwrap_or(first.entry.normal);
        }
        Some(first)
    }

    /// A mover without width misses every part if it runs along a seam, or through a corner where
    /// two meet. It is stopped once one unbroken touch has had the solid on both its sides.
    #[cold]
    fn first_pinch(self, motion: Precise, target: PlacedShape, reach: &Reach) -> Option<Strike> {
        let mut grazes: Vec<(Graze, [u32; 2], f64)> = Vec::new();
        self.for_each_pair(target, reach, |parts, a, b| {
            if let Passage::Graze(graze) = a.passage(motion, b)
                && graze.to > 0.0
            {
                grazes.push((graze, parts, a.rounding_with(b)));
            }
        });
        grazes.sort_by(|(a, parts_a, _), (b, parts_b, _)| {
            parts_a[0].cmp(&parts_b[0]).then(a.from.total_cmp(&b.from)).then(parts_a.cmp(parts_b))
        });
        let pinches = grazes.chunk_by(|a, b| a.1[0] == b.1[0]).filter_map(|of_one_part| {
            let (mut left, mut right, mut until) = (false, false, f64::NEG_INFINITY);
            of_one_part.iter().find(|(graze, _, rounding)| {
                let unbroken = graze.from <= until + rounding / motion.extent();
                left = graze.left || left && unbroken;
                right = graze.right || right && unbroken;
                until = graze.to.most(until);
                left && right
            })
        });
        let &(graze, parts, rounding) = pinches.min_by(|a, b| a.0.from.total_cmp(&b.0.from))?;
        let (t, normal) = (graze.from.most(0.0), graze.normal);
        let entry = Entry { t, normal, started_inside: false, at_corner: true };
        Some(Strike { entry, parts, rounding })
    }
}
