//! A cache of the colliders around a short move, so that one broad-phase query serves all of its
//! casts.

use std::ops::Range;

use smallvec::SmallVec;

use super::scene::MoveScene;
use crate::geometry::DAabb;
use crate::geometry::cast::{
    Collider, ColliderInfo, ConvexPart, Edge, GO_ON, MinkowskiDifference, MovingShape, STOP,
};
use crate::query::Target;

/// With more colliders than this, the cache is abandoned and each cast queries the scene.
const MAX_COLLIDERS: usize = 96;

struct CachedCollider {
    /// The bounds of the Minkowski difference, including its radius.
    bounds: DAabb,
    core: DAabb,
    radius: f64,
    edges: Range<u32>,
    source: ColliderInfo<Target>,
}

#[derive(Default)]
pub(super) struct ColliderCache {
    /// The mover positions for which the cache is complete.
    region: Option<DAabb>,
    /// Whether the region also holds anything that the mover passes through.
    pub has_passable: bool,
    is_crowded: bool,
    colliders: SmallVec<[CachedCollider; 24]>,
    edges: SmallVec<[Edge; 64]>,
}

impl ColliderCache {
    #[inline]
    pub fn covers(&self, positions: DAabb) -> bool {
        self.region.is_some_and(|region| region.surrounds(positions))
    }

    /// Invalidates the cache. Call this whenever the scene changes.
    pub fn invalidate(&mut self) {
        self.region = None;
    }

    #[inline(never)]
    pub fn gather(&mut self, scene: &MoveScene, shape: &MovingShape, region: DAabb) {
        if self.is_crowded {
            return;
        }
        self.has_passable = false;
        self.colliders.clear();
        self.edges.clear();
        let center = region.center();
        let around = region.moved(-center);
        let path = shape.resting_at(center).among(around.scale());
        scene.visit(
            shape.bounds.plus(around),
            &path,
            #[inline(always)]
            |target, solid| {
                if !scene.blocks(target) {
                    self.has_passable = true;
                    return GO_ON;
                }
                shape.visit_colliders_around(solid, target, &path, around, |collider| {
                    self.keep(collider)
                })
            },
        );
        self.region = (!self.is_crowded).then_some(region);
    }

    #[inline(always)]
    fn keep(&mut self, collider: &Collider<Target>) -> f64 {
        let (MinkowskiDifference { core, radius, edges }, start) =
            (collider.difference, self.edges.len());
        if !edges.is_empty() {
            self.edges.extend_from_slice(edges);
        }
        let edges = start as u32..(start + edges.len()) as u32;
        self.colliders.push(CachedCollider {
            bounds: core.grown(radius),
            core,
            radius,
            edges,
            source: *collider.source,
        });
        self.is_crowded = self.colliders.len() > MAX_COLLIDERS;
        if self.is_crowded { STOP } else { GO_ON }
    }

    /// The cached colliders whose bounds touch a box of mover positions.
    #[inline(always)]
    pub fn reaching<'a>(
        &'a self,
        own: &'a ConvexPart,
        positions: DAabb,
    ) -> impl Iterator<Item = Collider<'a, Target>> {
        let all_edges = &self.edges[..];
        let near = self.colliders.iter().filter(move |cached| cached.bounds.touches(positions));
        near.map(
            #[inline(always)]
            move |&CachedCollider { core, radius, ref edges, ref source, .. }| {
                let edges = &all_edges[edges.start as usize..edges.end as usize];
                Collider {
                    difference: MinkowskiDifference { core, radius, edges },
                    own,
                    source,
                    thin_part: None,
                }
            },
        )
    }
}
