//! Tens of thousands of moving bodies, with each strategy's partition and times.
//!
//!     cargo run --release --example sandbox [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod panel;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Clock, Result, Screen, TEXT, role_color};
use hitgrid::draw::{Painter, Role};
use hitgrid::{Aabb, Vec2};
use macroquad::prelude::{self as mq, Color, KeyCode, MouseButton};
use panel::Panel;
use rules::{Sandbox, Settings};

const FOUND: Color = Color::from_hex(0x7dffb0);
const PARTITION: Color = Color::new(0.9, 0.85, 0.65, 0.35);
const ZOOM_PER_NOTCH: f32 = 1.25;
/// The pixels that the arrow keys pan by in a second.
const PAN_SPEED: f32 = 600.0;
/// The longer side of a view stays within these, where `f32` can still draw it.
const VIEW_SIDES: [f32; 2] = [4.0, 1e6];

fn main() -> ExitCode {
    arcade::launch("sandbox", Vec2::new(1280.0, 720.0), script::run, show())
}

async fn show() -> Result {
    let mut sandbox = Sandbox::new(Settings::default())?;
    let (mut camera, mut panel, mut clock) = (sandbox.home, Panel::default(), Clock::default());
    let (mut shows_partition, mut shows_normals, mut is_paused) = (true, false, false);
    while !mq::is_key_pressed(KeyCode::Escape) {
        shows_partition ^= mq::is_key_pressed(KeyCode::P);
        shows_normals ^= mq::is_key_pressed(KeyCode::H);
        is_paused ^= mq::is_key_pressed(KeyCode::Space);
        let settings = chosen(sandbox.settings);
        if settings != sandbox.settings {
            panel = Panel::default();
        }
        if sandbox.change(settings)? || mq::is_key_pressed(KeyCode::R) {
            camera = sandbox.home;
        }
        let area = Aabb::new([0.0, 0.0], [mq::screen_width() - panel::WIDTH, mq::screen_height()]);
        let mut screen = Screen::fit(camera, area);
        let pointer = screen.point_at(mq::mouse_position().into());
        camera = steered(camera, pointer, screen.scale);
        if mq::is_mouse_button_down(MouseButton::Left) {
            sandbox.probe_position = pointer;
        } else if mq::is_mouse_button_down(MouseButton::Right) {
            sandbox.ray_origin = pointer;
        } else if mq::mouse_delta_position() != mq::Vec2::ZERO {
            sandbox.ray_end = pointer;
        }

        // A scene that is too heavy slows down: catching up would only make it heavier.
        if clock.steps_due() > 0 && !is_paused {
            sandbox.step()?;
            panel.record(sandbox.world.stats());
        }

        let view = screen.view;
        let mut painter = Painter::new(&mut screen, view);
        if !shows_normals {
            painter.hide(Role::Contact);
        }
        painter.hide(Role::Region).world(&sandbox.world);
        if shows_partition {
            sandbox.world.regions(view, |region| screen.outline(region, PARTITION));
        }
        let found = draw_queries(&sandbox, &screen)?;
        panel.draw(&sandbox, found);
        arcade::next_frame().await;
    }
    Ok(())
}

/// The settings after this frame's keys. Shift goes backward.
fn chosen(settings: Settings) -> Settings {
    let is_shifted = [KeyCode::LeftShift, KeyCode::RightShift].into_iter().any(arcade::is_held);
    let turn = |key| isize::from(mq::is_key_pressed(key)) * if is_shifted { -1 } else { 1 };
    settings.turned([KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4].map(turn))
}

/// The camera after this frame's panning, and zooming about the pointer.
fn steered(camera: Aabb, pointer: Vec2, scale: f32) -> Aabb {
    let side = camera.size().x.max(camera.size().y);
    let zoom = ZOOM_PER_NOTCH.powf(-mq::mouse_wheel().1.clamp(-1.0, 1.0));
    let zoom = zoom.clamp(VIEW_SIDES[0] / side, VIEW_SIDES[1] / side);
    let pan = arcade::arrows() * (PAN_SPEED * mq::get_frame_time() / scale);
    let moved = |corner: Vec2| corner + (corner - pointer) * (zoom - 1.0) + pan;
    Aabb::new(moved(camera.min), moved(camera.max))
}

/// Lights up what the ray and the shape find, and counts each.
fn draw_queries(sandbox: &Sandbox, screen: &Screen) -> Result<[usize; 2]> {
    let (on_ray, in_shape) = (sandbox.on_ray()?, sandbox.in_probe()?);
    screen.shape(&sandbox.probe, sandbox.probe_position, FOUND.with_alpha(0.2));
    for (bodies, color) in [(&in_shape, FOUND), (&on_ray, TEXT)] {
        for &body in bodies {
            screen.body(sandbox.world.body(body)?, color);
        }
    }
    screen.stroke(sandbox.ray_origin, sandbox.ray_end, 1.5, TEXT);
    screen.disc(sandbox.ray_origin, 4.0 / screen.scale, TEXT);
    if let Some(hit) = sandbox.first_hit()? {
        let color = role_color(Role::Contact);
        screen.disc(hit.point, 4.0 / screen.scale, color);
        screen.stroke(hit.point, hit.point + hit.normal * (24.0 / screen.scale), 2.0, color);
    }
    Ok([on_ray.len(), in_shape.len()])
}
