//! Compound shapes: convex parts that make one solid.
//!
//! The parts are held in a binary bounding volume hierarchy (BVH), so that a test visits only those
//! nearby. It is built once, top down, by median splits.

use std::ops::ControlFlow;

use super::bounds::core_bounds;
use super::convex::{Convex, Core, turn_box};
use super::polygon::Polygon;
use super::real::DVec2;
use super::shape::ShapeKind;
use super::{Aabb, Fault, PlacedShape, Pose, Shape, Vec2};

pub(crate) struct Compound {
    /// At least one, and all convex.
    parts: Vec<Shape>,
    /// In depth-first preorder. A traversal skips a subtree by adding its size, so it needs no
    /// stack.
    nodes: Vec<CompoundNode>,
    pub has_thin_part: bool,
}

#[derive(Clone, Copy)]
struct CompoundNode {
    bounds: Aabb,
    /// The number of nodes in its subtree. A leaf has one.
    size: u32,
    /// The index into `parts`. Only leaves use it.
    part: u32,
}

impl Compound {
    pub fn new(parts: Vec<Shape>) -> Self {
        let leaf = |((core, radius), part)| CompoundNode {
            bounds: core_bounds(&core, radius, Pose::IDENTITY),
            size: 1,
            part,
        };
        let mut leaves: Vec<CompoundNode> =
            parts.iter().filter_map(Shape::core).zip(0..).map(leaf).collect();
        let mut nodes = Vec::with_capacity(2 * leaves.len());
        add_subtree(&mut leaves, &mut nodes);
        Self { has_thin_part: parts.iter().any(Shape::has_thin_part), parts, nodes }
    }

    /// The convex parts of posed shapes, with the poses worked into their points.
    pub fn flatten(shapes: impl Iterator<Item = (Shape, Pose)>) -> Result<Vec<Shape>, Fault> {
        let too_many = Fault::TooMany("parts", Shape::MAX_PARTS);
        let mut parts = Vec::new();
        for (index, (shape, pose)) in shapes.enumerate() {
            shape.check_at(pose)?;
            let mut outcome = if index < Shape::MAX_PARTS { Ok(()) } else { Err(too_many) };
            PlacedShape::new(&shape, pose).for_each_part(|_, part| {
                if parts.len() == Shape::MAX_PARTS {
                    outcome = outcome.and(Err(too_many));
                } else if outcome.is_ok() {
                    outcome = with_pose_applied(&part).map(|part| parts.push(part));
                }
            });
            outcome?;
        }
        if parts.is_empty() {
            return Err(Fault::OutOfRange { name: "parts", must_be: "one or more" });
        }
        Ok(parts)
    }

    #[inline]
    pub fn parts(&self) -> &[Shape] {
        &self.parts
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.nodes[0].bounds
    }

    /// Visits each part for which `wanted` accepts its bounds and those of all its ancestors.
    #[inline]
    pub fn visit<'a>(
        &'a self,
        wanted: impl Fn(Aabb) -> bool,
        mut visit: impl FnMut(u32, &'a Shape) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            let enter = wanted(node.bounds);
            if enter && node.size == 1 {
                visit(node.part, &self.parts[node.part as usize])?;
            }
            next += if enter { 1 } else { node.size as usize };
        }
        ControlFlow::Continue(())
    }
}

impl PartialEq for Compound {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

/// Appends a subtree, splitting the leaves at the median along the longer side of their bounds.
fn add_subtree(leaves: &mut [CompoundNode], nodes: &mut Vec<CompoundNode>) {
    let Some(bounds) = leaves.iter().map(|leaf| leaf.bounds).reduce(Aabb::union) else { return };
    nodes.push(CompoundNode { bounds, size: 2 * leaves.len() as u32 - 1, part: leaves[0].part });
    if leaves.len() > 1 {
        let axis = if bounds.size().x < bounds.size().y { Vec2::Y } else { Vec2::X };
        let key = |leaf: &CompoundNode| leaf.bounds.center().dot(axis);
        let half = leaves.len() / 2;
        leaves.select_nth_unstable_by(half, |a, b| {
            key(a).total_cmp(&key(b)).then(a.part.cmp(&b.part))
        });
        let (first, second) = leaves.split_at_mut(half);
        add_subtree(first, nodes);
        add_subtree(second, nodes);
    }
}

/// Bakes a part's pose into its points. Equal points round alike, so parts that shared a corner
/// still share it.
fn with_pose_applied(part: &Convex) -> Result<Shape, Fault> {
    let shift = |point: DVec2| (point + part.position).rounded();
    let place = |point: Vec2| shift(DVec2::from(point).turned(part.rotation.into()));
    let shape = match part.core {
        Core::Point(center) => {
            Shape(ShapeKind::Circle { center: place(center), radius: part.radius })
        }
        Core::Segment([a, b]) => Shape::capsule(place(a), place(b), part.radius),
        Core::Box(edges) if part.rotation.keeps_axes() => {
            let Aabb { min, max } = turn_box(edges, part.rotation);
            Shape::aabb(Aabb::new(shift(min.into()), shift(max.into())))
        }
        Core::Box(_) | Core::Polygon(_) => {
            let mut corners: Vec<Vec2> =
                part.core.with_points(|points| points.iter().copied().map(place).collect());
            corners.iter().try_for_each(|corner| corner.check())?;
            Polygon::around(corners.clone()).map(Shape::from_polygon).unwrap_or_else(|_| {
                // A flat box, or a sliver that rounding has flattened.
                corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
                Shape::segment(corners[0], corners[corners.len() - 1])
            })
        }
    };
    shape.check().map(|()| shape)
}
