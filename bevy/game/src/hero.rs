//! The player's character, and the stones that it throws.

use bevy::prelude::*;
use bevy_hitgrid::prelude::*;

use crate::bats::Bat;
use crate::{BATS, COINS, HERO, STONES, WALLS, level};

const SIZE: Vec2 = Vec2::new(9.0, 14.0);
const GRAVITY: f32 = 900.0;
const RUN_SPEED: f32 = 120.0;
const JUMP_SPEED: f32 = 370.0;
const FULL_HEALTH: f32 = 100.0;
/// What each bat that touches the hero takes in a second.
const BITE: f32 = 1.5;
const STONE_RADIUS: f32 = 1.5;
const STONE_SPEED: f32 = 900.0;
const SECONDS_BETWEEN_STONES: f32 = 0.08;

#[derive(Component)]
pub struct Hero {
    pub health: f32,
    pub falls: u32,
    facing: f32,
    reload: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(FixedUpdate, (walk, throw, suffer).chain());
}

fn start() -> Transform {
    Transform::from_translation(level::spots('@').next().unwrap_or_default().extend(3.0))
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        (Hero { health: FULL_HEALTH, falls: 0, facing: 1.0, reload: 0.0 }, start()),
        Sprite::from_color(Color::srgb_u8(110, 220, 130), SIZE),
        (Collider::rectangle(SIZE.x, SIZE.y), CollisionLayers::new(HERO, WALLS | COINS)),
        CharacterController::default().corner_correction(3.0),
        // Only this sensor meets the bats, so they bite without blocking the way.
        children![(
            Collider::circle(7.0),
            Sensor,
            CollisionLayers::new(HERO, BATS),
            CollidingEntities::default()
        )],
    ));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(&mut Hero, &mut CharacterController, &mut LinearVelocity)>,
) {
    let (mut hero, mut controller, mut velocity) = hero.into_inner();
    let held = |either: [KeyCode; 2]| keys.any_pressed(either);
    let heading = f32::from(held([KeyCode::ArrowRight, KeyCode::KeyD]))
        - f32::from(held([KeyCode::ArrowLeft, KeyCode::KeyA]));
    if heading != 0.0 {
        hero.facing = heading;
    }
    velocity.x = heading * RUN_SPEED;
    velocity.y -= GRAVITY * time.delta_secs();
    if controller.on_ground() && keys.pressed(KeyCode::Space) {
        velocity.y = JUMP_SPEED;
    }
    if held([KeyCode::ArrowDown, KeyCode::KeyS]) {
        controller.drop_through();
    }
}

fn throw(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(&mut Hero, &Transform)>,
    mut commands: Commands,
) {
    let (mut hero, &from) = hero.into_inner();
    hero.reload -= time.delta_secs();
    if keys.pressed(KeyCode::KeyF) && hero.reload <= 0.0 {
        hero.reload = SECONDS_BETWEEN_STONES;
        commands
            .spawn((from, Sprite::from_color(Color::WHITE, Vec2::splat(2.0 * STONE_RADIUS))))
            .insert((Collider::circle(STONE_RADIUS), CollisionLayers::new(STONES, WALLS | BATS)))
            .insert((
                SweptCcd::default().stops_at_solids(),
                LinearVelocity(Vec2::X * hero.facing * STONE_SPEED),
            ))
            .observe(strike);
    }
}

fn strike(impact: On<Impact>, bats: Query<&Bat>, mut commands: Commands) {
    commands.entity(impact.entity).despawn();
    if bats.contains(impact.other) {
        commands.entity(impact.other).despawn();
    }
}

fn suffer(
    time: Res<Time>,
    hurtbox: Single<&CollidingEntities>,
    hero: Single<(Entity, &mut Hero)>,
    mut commands: Commands,
) {
    let (entity, mut hero) = hero.into_inner();
    hero.health -= hurtbox.len() as f32 * BITE * time.delta_secs();
    if hero.health <= 0.0 {
        (hero.health, hero.falls) = (FULL_HEALTH, hero.falls + 1);
        commands.entity(entity).insert((start(), Teleport));
    }
}
