//! Send two armies of mixed units through a gate and across each other, with the mouse.
//!
//!     cargo run --release --example armies [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
#[path = "../arcade/random.rs"]
mod random;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Clock, DIM_TEXT, Result, Screen, TEXT, next_frame, write};
use hitgrid::{Aabb, Vec2};
use macroquad::prelude::{self as mq, Color, KeyCode, MouseButton};
use rules::{Army, Field, SIZE, UNITS_IN_ARMY};

const GRASS: Color = Color::from_hex(0x1d2a22);
const WALL: Color = Color::from_hex(0x7b8196);
const BLUE: Color = Color::from_hex(0x5cb4ff);
const RED: Color = Color::from_hex(0xff7a66);
/// The height of the score line, and of the line of keys.
const BAR: f32 = 32.0;
/// A unit that gets less far along its stride than this is shown as blocked.
const BLOCKED: f32 = 0.2;

fn main() -> ExitCode {
    arcade::launch("armies", SIZE * 1.2 + Vec2::new(0.0, 2.0 * BAR), script::run, async {
        let (mut field, mut clock) = (Field::new()?, Clock::default());
        while !mq::is_key_pressed(KeyCode::Escape) {
            let area = Aabb::new([0.0, BAR], [mq::screen_width(), mq::screen_height() - BAR]);
            let screen = Screen::fit(Field::bounds(), area);
            if mq::is_key_pressed(KeyCode::R) {
                field = Field::new()?;
            }
            for (button, army) in [(MouseButton::Left, Army::Blue), (MouseButton::Right, Army::Red)]
            {
                if mq::is_mouse_button_pressed(button) || mq::is_mouse_button_down(button) {
                    field.send(army, screen.point_at(mq::mouse_position().into()));
                }
            }
            (0..clock.steps_due()).try_for_each(|_| field.step())?;
            draw(&field, &screen)?;
            next_frame().await;
        }
        Ok(())
    })
}

fn draw(field: &Field, screen: &Screen) -> Result {
    screen.rectangle(Field::bounds(), GRASS);
    field.world.bodies().filter(|body| body.is_fixed()).for_each(|wall| screen.body(wall, WALL));
    let color = |army: Army| if army == Army::Blue { BLUE } else { RED };
    field
        .units
        .iter()
        .for_each(|unit| screen.disc(unit.goal, 1.0, color(unit.army).with_alpha(0.5)));
    for (unit, &progress) in field.units.iter().zip(&field.progress) {
        let shade = color(unit.army).with_alpha(if progress < BLOCKED { 0.5 } else { 1.0 });
        screen.body(field.world.body(unit.body)?, shade);
    }
    screen.crop_to(Field::bounds());
    let [blue, red] = [Army::Blue, Army::Red].map(|army| field.arrived(army));
    let blocked = field.progress.iter().filter(|&&progress| progress < BLOCKED).count();
    let status = format!(
        "in place: blue {blue} and red {red} of {UNITS_IN_ARMY}   blocked, and drawn dim: {blocked}"
    );
    write(&status, [12.0, 21.0], TEXT);
    let keys = "Left click: send blue   Right click: send red   R: restart   Esc: quit";
    write(keys, [12.0, mq::screen_height() - 11.0], DIM_TEXT);
    Ok(())
}
