//! The commonest move: a short slide of an upright box among full tiles.
//!
//! A [`Journey`](super::journey::Journey) searches the scene for each leg and for each rounding.
//! This searches once, and gives up at anything but plain faces. What it does answer has the same
//! bits as the journey's answer.

use smallvec::SmallVec;

use super::journey::{aim, hit, rest_after};
use super::moved::Moved;
use super::respond::deflected;
use super::rules::Response;
use super::scene::{Scene, Thing};
use super::settle::{float_past, rounding_slack};
use crate::geometry::real::Real;
use crate::geometry::{Extent, Kind, PlacedShape, Precise, Rotation, Vec2};
use crate::ids::TileRef;
use crate::tiles::sweep::{
    Face, Form, Path, Spot, enter_box, is_within, keepout_box, middle_of_both,
};
use crate::tiles::{GO_ON, STOP};
use crate::world::Target;

/// With more tiles than this around the move, it is left to a journey.
const MAX_WALLS: usize = 12;
/// A short move is at most this many times the box's shorter side. The whole rectangle that it
/// spans is searched.
const MAX_LENGTH: f64 = 8.0;
/// A box narrower than this share of its coordinates needs a journey's care in rounding.
const LEAST_WIDTH_SHARE: f64 = 2.0 * f32::EPSILON as f64;

pub(super) struct Wall {
    edges: Extent,
    tile: TileRef,
}

pub(super) type Walls = SmallVec<[Wall; MAX_WALLS]>;

/// A box's move, and all that it can meet on the way.
pub(super) struct ShortSlide<'a> {
    bounds: Extent,
    start: Vec2,
    by: Precise,
    walls: &'a [Wall],
}

struct Struck<'a> {
    t: f64,
    normal: Precise,
    position: Precise,
    wall: &'a Wall,
}

impl<'a> ShortSlide<'a> {
    /// The move, if it is of this kind. `walls` is empty, and is lent so that it is never copied.
    #[inline(always)]
    pub fn new(
        scene: &Scene,
        placed: PlacedShape,
        displacement: Vec2,
        walls: &'a mut Walls,
    ) -> Option<Self> {
        let (Kind::Box(edges), Rotation::IDENTITY) = (&placed.shape.0, placed.rotation) else {
            return None;
        };
        let start = placed.position.rounded();
        let (bounds, from) = (Extent::from(*edges), Precise::from(start));
        let (size, by) = (bounds.max - bounds.min, aim(from, displacement.into()));
        let (width, length) = (size.x.least(size.y), by.extent());
        let is_wide = width > (from.extent() + length + 1.0) * LEAST_WIDTH_SHARE;
        if !(scene.rules.always_slides() && is_wide && length <= width * MAX_LENGTH) {
            return None;
        }

        let travel = Extent::around([Precise::ZERO, by]);
        let reach = Extent { min: bounds.min + travel.min, max: bounds.max + travel.max };
        let mut is_plain = true;
        scene.visit(
            reach,
            &Path::new(from, Precise::ZERO, 0.0, reach.scale()),
            #[inline(always)]
            |thing, solid| match (thing.obstacle.target, solid.form) {
                (Target::Tile(tile), Form::Box(edges))
                    if thing.blocks()
                        && !solid.is_one_way()
                        && !tile.is_closed_edge()
                        && walls.len() < MAX_WALLS =>
                {
                    walls.push(Wall { edges, tile });
                    GO_ON
                }
                _ => {
                    is_plain = false;
                    STOP
                }
            },
        );
        is_plain.then_some(Self { bounds, start, by, walls })
    }

    /// Where it ends, if nothing is near.
    #[inline]
    pub fn open_end(&self) -> Option<Vec2> {
        let end = (Precise::from(self.start) + self.by).rounded();
        (self.walls.is_empty() && end.check().is_ok()).then_some(end)
    }

    /// The outcome, unless it gives up. Each hit ends the motion along one axis, so there are at
    /// most two.
    #[inline]
    pub fn finish(&self, velocity: Vec2) -> Option<Moved> {
        let (mut moved, mut by) = (Moved::at(self.if_free(self.start)?, velocity), self.by);
        loop {
            let from = Precise::from(moved.position);
            let path = Path::new(from, by, 1.0, self.bounds.scale());
            let first = self.first_face(&path)?.filter(|first| path.order(first.t, 1.0).is_lt());
            let Some(Struck { t, normal, position, wall }) = first else {
                moved.position = self.if_free((from + by).rounded())?;
                break;
            };
            if t > 0.0 {
                moved.position = self.settle(from, position, normal)?;
            }
            let point = middle_of_both(self.bounds.moved(position), wall.edges);
            let face =
                Face { point, ..Face::flat(normal, position) }.named(Target::Tile(wall.tile));
            moved.hits.push(hit(&Thing::tile(wall.tile, Response::Slide), moved.position, &face));
            moved.block(normal, by);
            moved.deflect_velocity(normal, 0.0);
            by = deflected(rest_after(from + by - moved.position.into(), by), normal, 0.0);
            if by == Precise::ZERO {
                break;
            }
        }
        moved.position.check().is_ok().then_some(moved)
    }

    /// The first face on a path, if any. It gives up at corners, and at ties between faces that
    /// are not in line.
    #[inline]
    fn first_face(&self, path: &Path) -> Option<Option<Struck<'_>>> {
        let mut first = None::<Struck>;
        for wall in self.walls {
            let keepout = keepout_box(self.bounds, wall.edges);
            let Some(touch) = enter_box(keepout, &path.among(wall.edges.min.extent())) else {
                continue;
            };
            let (t, Face { normal, position, spot, .. }) = (touch.t, touch.faces[0]);
            if spot != Spot::Flat {
                return None;
            }
            let is_first = match &first {
                None => true,
                Some(old) if (old.t, old.normal, old.position) == (t, normal, position) => {
                    wall.tile < old.wall.tile
                }
                Some(old) if path.order(t, old.t).is_eq() => return None,
                Some(old) => t < old.t,
            };
            if is_first {
                first = Some(Struck { t, normal, position, wall });
            }
        }
        Some(first)
    }

    /// The first float that a journey would try, for a box that has come to rest on a face.
    #[inline]
    fn settle(&self, from: Precise, point: Precise, normal: Precise) -> Option<Vec2> {
        let nearest = point.rounded();
        let slack = rounding_slack(self.bounds, from, point);
        let is_outside = normal.dot(Precise::from(nearest) - point) >= -slack;
        self.if_free(if is_outside { nearest } else { float_past(point, normal).rounded() })
    }

    #[inline]
    fn if_free(&self, position: Vec2) -> Option<Vec2> {
        let holds = |wall: &Wall| is_within(position.into(), keepout_box(self.bounds, wall.edges));
        (!self.walls.iter().any(holds)).then_some(position)
    }
}
