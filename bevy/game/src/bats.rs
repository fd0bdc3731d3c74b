//! A crowd of bats, each of which chases the hero while it can see it.

use bevy::prelude::*;
use bevy_hitgrid::prelude::*;

use crate::hero::Hero;
use crate::{BATS, HERO, STONES, WALLS, level};

const BATS_PER_ROOST: u16 = 60;
const RADIUS: f32 = 2.0;
const SPEED: f32 = 35.0;
const SIGHT: f32 = 170.0;
/// In radians. Its multiples spread evenly around a circle.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Component)]
pub struct Bat {
    roost: Vec2,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(FixedUpdate, steer);
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut colors: ResMut<Assets<ColorMaterial>>,
) {
    let look = (
        Mesh2d(meshes.add(Circle::new(RADIUS))),
        MeshMaterial2d(colors.add(Color::srgb_u8(215, 95, 140))),
    );
    for roost in level::spots('b') {
        for number in (0..BATS_PER_ROOST).map(f32::from) {
            let at = roost + Vec2::from_angle(number * GOLDEN_ANGLE) * number.sqrt() * RADIUS * 1.2;
            commands.spawn((
                (Bat { roost }, look.clone(), Transform::from_translation(at.extend(1.0))),
                (
                    Collider::circle(RADIUS),
                    CollisionLayers::new(BATS, WALLS | HERO | BATS | STONES),
                ),
                (Motion::Crowd, WithoutContacts),
            ));
        }
    }
}

fn steer(
    spatial: SpatialQuery,
    hero: Single<&Transform, With<Hero>>,
    mut bats: Query<(&Bat, &Transform, &mut LinearVelocity)>,
) {
    let (hero, walls) = (hero.translation.xy(), SpatialQueryFilter::from_mask(WALLS));
    for (bat, transform, mut velocity) in &mut bats {
        let at = transform.translation.xy();
        let sees_hero = Dir2::new_and_length(hero - at).is_ok_and(|(toward, distance)| {
            distance < SIGHT && spatial.cast_ray(at, toward, distance, &walls).is_none()
        });
        velocity.0 = (if sees_hero { hero } else { bat.roost } - at).normalize_or_zero() * SPEED;
    }
}
