//! Tile maps, and keeping a layer in hitgrid's world for each.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use hitgrid::{Error, Layers, Rotation, TileKind, TileLayer, TileLayerId};

use crate::collision_world::CollisionWorld;
use crate::complaints::{Cause, Failure};
use crate::options::OptionsItem;
use crate::placement::{Placement, Split, to_bevy};

/// A grid of tiles that acts as one solid, so that nothing catches on a seam. It dereferences to a
/// [`TileLayer`], whose cells you can edit at any time.
///
/// Cell (0, 0) starts at the entity's position, and rows count upward. The layer follows the entity's
/// position and scale, but cannot be turned or mirrored. While it is scaled, each edit costs a pass over
/// its tiles.
///
/// Tiles stop motion and appear in queries, but have no collision events: see
/// [`TileEntered`](crate::TileEntered) and [`Impact`](crate::Impact).
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[component(on_remove = on_remove)]
pub struct TileCollider(TileLayer);

impl TileCollider {
    /// A tile for each character, laid out as the text looks: the last row is row 0, at the bottom.
    ///
    /// `.` and a space are empty, and `#` is full. The legend gives the other kinds, with y up: a ledge is
    /// `TileKind::full().solid_sides(Side::MaxY)`, and a shape starts at its cell's bottom left corner.
    ///
    /// # Errors
    /// As for [`TileLayer::from_rows`].
    pub fn from_rows(
        tile_size: Vec2,
        rows: &[impl AsRef<str>],
        legend: impl IntoIterator<Item = (char, TileKind)>,
    ) -> Result<Self, Error> {
        let upward = Vec::from_iter(rows.iter().rev().map(AsRef::as_ref));
        TileLayer::from_rows(tile_size.to_array(), &upward, legend).map(Self)
    }
}

/// A layer with y down, such as one from Tiled, first needs `scaled([1.0, -1.0])`.
impl From<TileLayer> for TileCollider {
    fn from(layer: TileLayer) -> Self {
        Self(layer)
    }
}

impl Deref for TileCollider {
    type Target = TileLayer;

    fn deref(&self) -> &TileLayer {
        &self.0
    }
}

impl DerefMut for TileCollider {
    fn deref_mut(&mut self) -> &mut TileLayer {
        &mut self.0
    }
}

pub(crate) struct TileLink {
    pub id: TileLayerId,
    /// The entity's placement when it last agreed with the layer, or nothing if that is not valid.
    pub seen: Option<Placement>,
    /// From the entity's position to the layer's origin.
    pub offset: Vec2,
}

#[derive(Default)]
pub(crate) struct TileLinks {
    links: EntityHashMap<TileLink>,
    entities: HashMap<TileLayerId, Entity>,
    /// These stay in `entities` until the step has named them in its events.
    removed: Vec<TileLayerId>,
}

impl TileLinks {
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut TileLink> {
        self.links.get_mut(&entity)
    }

    pub fn id_of(&self, entity: Entity) -> Option<TileLayerId> {
        self.links.get(&entity).map(|link| link.id)
    }

    /// The layer of an entity whose transform is valid.
    pub fn placed(&self, entity: Entity) -> Option<TileLayerId> {
        self.links.get(&entity).filter(|link| link.seen.is_some()).map(|link| link.id)
    }

    pub fn entity_of(&self, id: TileLayerId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    pub fn forget_removed(&mut self) {
        for id in self.removed.drain(..) {
            self.entities.remove(&id);
        }
    }
}

impl CollisionWorld {
    /// Moves a layer. It returns false if the layer needs [`Self::refresh_tiles`] instead.
    pub(crate) fn follow_tiles(&mut self, entity: Entity, placement: Placement) -> bool {
        let Some(TileLink { id, seen: Some(seen), offset }) = self.tiles.get_mut(entity) else {
            return false;
        };
        let origin = (placement.position + *offset).to_array();
        let has_followed = *seen == placement
            || seen.axes == placement.axes
                && self
                    .world
                    .tile_layer_mut(*id)
                    .and_then(|layer| layer.set_origin(origin))
                    .is_ok();
        if has_followed {
            *seen = placement;
        }
        has_followed
    }

    /// Makes an entity's layer agree with all its components, or disables it if they are not valid.
    pub(crate) fn refresh_tiles(
        &mut self,
        entity: Entity,
        tiles: &TileCollider,
        options: &OptionsItem,
        placement: Placement,
    ) {
        if let Err(cause) = self.place_tiles(entity, tiles, options, placement) {
            self.complaints.log(Failure::TileCollider(entity), cause);
            self.disable_tiles(entity);
        }
    }

    fn disable_tiles(&mut self, entity: Entity) {
        if let Some(link) = self.tiles.get_mut(entity)
            && self.world.set_tile_layer_bits(link.id, Layers::NONE).is_ok()
        {
            link.seen = None;
        }
    }

    fn place_tiles(
        &mut self,
        entity: Entity,
        tiles: &TileCollider,
        options: &OptionsItem,
        placement: Placement,
    ) -> Result<(), Cause> {
        placement.check()?;
        let Split { rotation, stretch } = placement.axes.split(Split::IDENTITY);
        let stretch = stretch.rounded();
        // A map that grows from nothing is no mistake.
        if stretch.scale.x * stretch.scale.y == 0.0 {
            self.disable_tiles(entity);
            return Ok(());
        }
        // A mirrored layer would number its cells differently from the component.
        if rotation != Rotation::IDENTITY || stretch.shear != 0.0 || stretch.is_mirrored() {
            return Err("tiles cannot be turned or mirrored".into());
        }
        let mut layer = if stretch.scale == Vec2::ONE {
            tiles.0.clone()
        } else {
            tiles.scaled(stretch.scale.to_array())?
        };
        let offset = to_bevy(layer.origin());
        layer.set_origin((placement.position + offset).to_array())?;
        let bits =
            if options.is_enabled() { options.layers().memberships.into() } else { Layers::NONE };
        let id = match self.tiles.id_of(entity) {
            Some(id) => {
                *self.world.tile_layer_mut(id)? = layer;
                self.world.set_tile_layer_bits(id, bits)?;
                id
            }
            None => self.world.insert_tile_layer(layer, bits),
        };
        self.tiles.links.insert(entity, TileLink { id, seen: Some(placement), offset });
        self.tiles.entities.insert(id, entity);
        Ok(())
    }
}

fn on_remove(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut collisions) = world.get_resource_mut::<CollisionWorld>()
        && let Some(link) = collisions.tiles.links.remove(&context.entity)
        && collisions.world.remove_tile_layer(link.id).is_ok()
    {
        collisions.tiles.removed.push(link.id);
    }
}
