//! A small platform game: collect every coin, and keep away from the bats.
//!
//! The arrows or A and D walk, Space jumps, Down or S drops through a ledge, F throws a stone, and G shows
//! the colliders.

mod bats;
mod hero;
mod level;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy_hitgrid::prelude::*;

const WALLS: u32 = 1;
const HERO: u32 = 2;
const BATS: u32 = 4;
const COINS: u32 = 8;
const STONES: u32 = 16;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, HitgridPlugin::new(FixedPostUpdate), HitgridDebugPlugin))
        .add_plugins((level::plugin, hero::plugin, bats::plugin))
        .insert_resource(ClearColor(Color::srgb_u8(22, 24, 36)))
        .add_systems(Startup, set_up_view)
        .add_systems(Update, (toggle_outlines, show_score))
        .run()
}

fn set_up_view(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) {
    let scaling_mode = ScalingMode::AutoMin { min_width: level::SIZE.x, min_height: level::SIZE.y };
    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        }),
        Transform::from_translation(level::SIZE.extend(0.0) / 2.0),
    ));
    gizmos.config_mut::<HitgridGizmos>().0.enabled = false;
}

fn toggle_outlines(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<GizmoConfigStore>) {
    gizmos.config_mut::<HitgridGizmos>().0.enabled ^= keys.just_pressed(KeyCode::KeyG);
}

fn show_score(
    coins: Query<&level::Coin>,
    hero: Single<&hero::Hero>,
    mut window: Single<&mut Window>,
) {
    let title = match coins.count() {
        0 => format!("You won, with {} falls", hero.falls),
        left => format!("Coins left: {left}   Health: {:.0}   Falls: {}", hero.health, hero.falls),
    };
    if window.title != title {
        window.title = title;
    }
}
