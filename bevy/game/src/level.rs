//! The tiles, the coins and the lift.

use bevy::prelude::*;
use bevy_hitgrid::hitgrid::Shape;
use bevy_hitgrid::prelude::*;

use crate::{COINS, HERO, WALLS};

const TILE: f32 = 16.0;
/// `o` is a coin, `@` the hero's start, `b` a roost of bats, and `=` the foot of the lift.
const ROWS: [&str; 18] = [
    "################################",
    "#..............................#",
    "#..b.b.b.......................#",
    "#.......................o..o...#",
    "#..o.o.........o......######...#",
    "#######.......---..............#",
    "#........---.......---.........#",
    "#..............................#",
    "#...............b.b............#",
    "#.....---......................#",
    "#..........o...........o.......#",
    "#.o.......###........#####.....#",
    "####...........---.............#",
    "#.....---......................#",
    "#...............o..............#",
    "#............../####%..........#",
    "#.@....o..o.../######%..o....=.#",
    "################################",
];
pub const SIZE: Vec2 = Vec2::new(ROWS[0].len() as f32 * TILE, ROWS.len() as f32 * TILE);

const LEDGE: Vec2 = Vec2::new(TILE, 4.0);
const LIFT: Vec2 = Vec2::new(2.0 * TILE, 4.0);
const LIFT_SPEED: f32 = 50.0;
/// The lift turns back at these heights. The lower leaves room for the hero beneath it.
const LIFT_RANGE: [f32; 2] = [2.2 * TILE, 13.5 * TILE];
const COIN_RADIUS: f32 = 4.0;

#[derive(Component)]
pub struct Coin;

#[derive(Component)]
struct Lift;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn_tiles, spawn_coins, spawn_lift))
        .add_systems(FixedUpdate, turn_lift);
}

/// The middle of each cell that has a symbol.
pub fn spots(symbol: char) -> impl Iterator<Item = Vec2> {
    ROWS.iter().rev().enumerate().flat_map(move |(row, text)| {
        text.match_indices(symbol)
            .map(move |(column, _)| Vec2::new(column as f32 + 0.5, row as f32 + 0.5) * TILE)
    })
}

fn spawn_tiles(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut colors: ResMut<Assets<ColorMaterial>>,
) -> Result {
    let slope = [Vec2::ZERO, Vec2::new(TILE, 0.0), Vec2::splat(TILE)];
    let rising = TileKind::shape(Shape::polygon(slope.map(<[f32; 2]>::from))?);
    let ledge =
        TileKind::shape(Shape::rectangle(LEDGE.to_array())).at([TILE / 2.0, TILE - LEDGE.y / 2.0]);
    let legend = [
        ('/', rising.clone()),
        ('%', rising.flipped_horizontally()),
        ('-', ledge.solid_sides(Side::MaxY)),
    ];
    let rows = ROWS.map(|row| row.replace(['o', '@', 'b', '='], "."));
    commands.spawn((
        TileCollider::from_rows(Vec2::splat(TILE), &rows, legend)?,
        CollisionLayers::new(WALLS, 0),
    ));

    let (stone, wood) =
        (colors.add(Color::srgb_u8(84, 92, 120)), colors.add(Color::srgb_u8(150, 110, 70)));
    let triangle = Mesh::from(Triangle2d::new(slope[0], slope[1], slope[2]))
        .translated_by(Vec3::new(-TILE, -TILE, 0.0) / 2.0);
    let plank =
        Mesh::from(Rectangle::from_size(LEDGE)).translated_by(Vec3::Y * (TILE - LEDGE.y) / 2.0);
    let looks = [
        ('#', Rectangle::from_length(TILE).into(), &stone),
        ('/', triangle.clone(), &stone),
        ('%', triangle.scaled_by(Vec3::new(-1.0, 1.0, 1.0)), &stone),
        ('-', plank, &wood),
    ];
    for (symbol, mesh, color) in looks {
        let look = (Mesh2d(meshes.add(mesh)), MeshMaterial2d(color.clone()));
        spots(symbol).for_each(|at| {
            _ = commands.spawn((look.clone(), Transform::from_translation(at.extend(0.0))))
        });
    }
    Ok(())
}

fn spawn_coins(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut colors: ResMut<Assets<ColorMaterial>>,
) {
    let look = (
        Mesh2d(meshes.add(Circle::new(COIN_RADIUS))),
        MeshMaterial2d(colors.add(Color::srgb_u8(250, 205, 60))),
    );
    for at in spots('o') {
        commands
            .spawn((Coin, look.clone(), Transform::from_translation(at.extend(2.0))))
            .insert((Collider::circle(COIN_RADIUS), Sensor, CollisionLayers::new(COINS, HERO)))
            .observe(|start: On<CollisionStart>, mut commands: Commands| {
                commands.entity(start.collider1).despawn()
            });
    }
}

fn spawn_lift(mut commands: Commands) {
    for at in spots('=') {
        commands.spawn((
            (
                Lift,
                Sprite::from_color(Color::srgb_u8(120, 190, 200), LIFT),
                Transform::from_xyz(at.x, LIFT_RANGE[0], 0.0),
            ),
            (
                Collider::rectangle(LIFT.x, LIFT.y),
                OneWay::default(),
                CollisionLayers::new(WALLS, HERO),
            ),
            (Motion::Platform, LinearVelocity(Vec2::Y * LIFT_SPEED)),
        ));
    }
}

fn turn_lift(mut lifts: Query<(&Transform, &mut LinearVelocity), With<Lift>>) {
    for (transform, mut velocity) in &mut lifts {
        if transform.translation.y < LIFT_RANGE[0] {
            velocity.y = LIFT_SPEED;
        } else if transform.translation.y > LIFT_RANGE[1] {
            velocity.y = -LIFT_SPEED;
        }
    }
}
