//! Drawing colliders with Bevy's gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_camera::{Camera, Camera2d};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::AppGizmoBuilder;
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::Gizmos;
use bevy_math::{Rect, Vec3, Vec3Swizzles};
use bevy_reflect::Reflect;
use bevy_transform::TransformSystems;
use bevy_transform::components::GlobalTransform;
use hitgrid::Aabb;
use hitgrid::draw::{Canvas, Painter, Role};

use crate::collision_world::CollisionWorld;
use crate::placement::to_bevy;

/// Outlines the colliders, tiles and contacts that the 2D cameras see. It needs the `gizmos` feature.
#[derive(Clone, Copy, Debug, Default)]
pub struct HitgridDebugPlugin;

/// The group of the outlines in Bevy's `GizmoConfigStore`, where you can switch them off or restyle them.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug, Default)]
pub struct HitgridGizmos;

impl Plugin for HitgridDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<HitgridGizmos>()
            .add_systems(PostUpdate, draw.after(TransformSystems::Propagate));
    }
}

struct Lines<'w, 's>(Gizmos<'w, 's, HitgridGizmos>);

impl Canvas for Lines<'_, '_> {
    fn line(&mut self, from: hitgrid::Vec2, to: hitgrid::Vec2, role: Role) {
        let [red, green, blue] = role.color();
        self.0.line_2d(to_bevy(from), to_bevy(to), Color::srgb_u8(red, green, blue));
    }
}

fn draw(
    collisions: Res<CollisionWorld>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera2d>>,
    gizmos: Gizmos<HitgridGizmos>,
) {
    const CORNERS: [Vec3; 4] = [
        Vec3::new(-1.0, -1.0, 1.0),
        Vec3::new(1.0, -1.0, 1.0),
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::ONE,
    ];
    let corners =
        cameras.iter().filter(|(camera, _)| camera.is_active).flat_map(|(camera, transform)| {
            CORNERS.into_iter().filter_map(|corner| camera.ndc_to_world(transform, corner))
        });
    let view = corners.fold(Rect::EMPTY, |view, corner| view.union_point(corner.xy()));
    if gizmos.config.enabled && !view.is_empty() {
        let view = Aabb::new(view.min.to_array(), view.max.to_array());
        Painter::new(&mut Lines(gizmos), view).hide(Role::Region).world(collisions.world());
    }
}
