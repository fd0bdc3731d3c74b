//! The serialized forms of a response, and of a character with its state.

use serde::{Deserialize, Serialize};

use super::carriers::Intrusion;
use super::character::{Character, Footing, LastStep, PlatformAnchor, Surface};
use super::response::Response;
use crate::bodies::Tick;
use crate::geometry::saved::saved_as_document;
use crate::geometry::{DVec2, MAX_COORDINATE, Pose, Vec2, check_length};
use crate::ids::BodyHandle;
use crate::query::Target;
use crate::saved::{Checked, require, saved_as};

/// Bounds a point on a body's surface. It is the sum of a position, a rotated corner and a radius,
/// each of which may reach the coordinate limit.
const MAX_SURFACE_COORDINATE: f32 = 4.0 * MAX_COORDINATE;
/// Far more than rounding adds to the length of a unit vector.
const MAX_NORMAL_LENGTH: f32 = 1.001;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Response", rename_all = "snake_case")]
enum SavedResponse {
    Slide,
    Bounce(f32),
    Stick,
    Pass,
    Custom,
}

saved_as!(Response => SavedResponse,
    save: |&response| match response {
        Response::Slide => SavedResponse::Slide,
        Response::Bounce(share) => SavedResponse::Bounce(restitution(share)?),
        Response::Stick => SavedResponse::Stick,
        Response::Pass => SavedResponse::Pass,
        Response::Custom => SavedResponse::Custom,
    },
    load: |response| match response {
        SavedResponse::Slide => Response::Slide,
        SavedResponse::Bounce(share) => Response::Bounce(restitution(share)?),
        SavedResponse::Stick => Response::Stick,
        SavedResponse::Pass => Response::Pass,
        SavedResponse::Custom => Response::Custom,
    },
);

fn restitution(share: f32) -> Checked<f32> {
    check_length("restitution", share)?;
    Ok(share)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Character", deny_unknown_fields)]
struct SavedCharacter {
    up: Vec2,
    max_slope_degrees: f32,
    step_height: f32,
    ground: Option<SavedSurface>,
    wall: Option<SavedSurface>,
    ceiling: Option<SavedSurface>,
    support: Option<SavedSupport>,
    lift: Option<SavedSupport>,
    drop_left: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Surface", deny_unknown_fields)]
struct SavedSurface {
    target: Target,
    normal: Vec2,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Support", deny_unknown_fields)]
struct SavedSupport {
    body: BodyHandle,
    pose: Pose,
    point: Vec2,
}

/// The fields that format 1 lacks. A character loaded from that format gets the defaults.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "CharacterExtras", deny_unknown_fields)]
struct SavedExtras {
    corner_correction: f32,
    push_up_slopes: bool,
    ground_velocity: Vec2,
    layer_origin: Option<Vec2>,
    support_travel: [f64; 2],
    lift_travel: [f64; 2],
}

/// The fields that format 2 lacks.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "CharacterExtras3", deny_unknown_fields)]
struct SavedExtras3 {
    /// Where its last step in a world ended, and when.
    last_step: Option<(Vec2, Tick)>,
    intrusions: Vec<Intrusion>,
}

saved_as_document!(Character => SavedCharacter, extras: (SavedExtras, SavedExtras3),
    save: |character, _| {
        let last_step = character.last_step.map(|last| (last.position, last.at));
        let extras_3 = SavedExtras3 { last_step, intrusions: character.intrusions.clone() };
        SavedCharacter::of(character).map(|(form, extras)| (form, extras, extras_3))
    },
    load: |character, (extras, extras_3), _| {
        character.load(extras.unwrap_or_default(), extras_3.unwrap_or_default())
    },
);

impl SavedCharacter {
    fn of(character: &Character) -> Checked<(Self, SavedExtras)> {
        character.check()?;
        let &Character { up, max_slope, step_height, footing, drop_left, .. } = character;
        let Footing { ground, wall, ceiling, support, lift, layer_origin, ground_velocity } =
            footing;
        let [support_travel, lift_travel] = [support, lift]
            .map(|anchor| anchor.map_or([0.0; 2], |anchor| [anchor.travel.x, anchor.travel.y]));
        let extras = SavedExtras {
            corner_correction: character.corner_correction,
            push_up_slopes: character.pushes_up_slopes,
            ground_velocity,
            layer_origin,
            support_travel,
            lift_travel,
        };
        let [ground, wall, ceiling] = [ground, wall, ceiling].map(|surface| {
            surface.map(|Surface { target, normal }| SavedSurface { target, normal })
        });
        let [support, lift] = [support, lift].map(|anchor| {
            anchor.map(|PlatformAnchor { body, pose, point, .. }| SavedSupport {
                body,
                pose,
                point,
            })
        });
        let max_slope_degrees = max_slope.degrees;
        Ok((
            Self {
                up,
                max_slope_degrees,
                step_height,
                ground,
                wall,
                ceiling,
                support,
                lift,
                drop_left,
            },
            extras,
        ))
    }

    fn load(self, extras: SavedExtras, extras_3: SavedExtras3) -> Checked<Character> {
        let SavedExtras { ground_velocity, layer_origin, .. } = extras;
        let footing = Footing {
            ground: self.ground.map(SavedSurface::load).transpose()?,
            wall: self.wall.map(SavedSurface::load).transpose()?,
            ceiling: self.ceiling.map(SavedSurface::load).transpose()?,
            support: self.support.map(|anchor| anchor.load(extras.support_travel)).transpose()?,
            lift: self.lift.map(|anchor| anchor.load(extras.lift_travel)).transpose()?,
            layer_origin,
            ground_velocity,
        };
        layer_origin.map_or(Ok(()), Vec2::check)?;
        require(ground_velocity.length().is_finite(), "the ground's velocity must be finite")?;
        require((0.0..=1.0).contains(&self.drop_left), "drop_left must be from 0 to 1")?;
        let settings = Character::new(self.up)
            .max_slope_degrees(self.max_slope_degrees)
            .step_height(self.step_height)
            .corner_correction(extras.corner_correction)
            .push_up_slopes(extras.push_up_slopes);
        settings.check()?;
        let SavedExtras3 { last_step, intrusions } = extras_3;
        let last_step = last_step.map(|(position, at)| LastStep { position, at });
        last_step.map_or(Ok(()), |last| last.position.check())?;
        Ok(Character { footing, drop_left: self.drop_left, last_step, intrusions, ..settings })
    }
}

impl SavedSurface {
    fn load(self) -> Checked<Surface> {
        let Self { target, normal } = self;
        require(normal.length() <= MAX_NORMAL_LENGTH, "a normal must be a unit vector")?;
        Ok(Surface { target, normal })
    }
}

impl SavedSupport {
    fn load(self, [x, y]: [f64; 2]) -> Checked<PlatformAnchor> {
        let Self { body, pose, point } = self;
        pose.check()?;
        let is_near = [point.x, point.y].iter().all(|value| value.abs() <= MAX_SURFACE_COORDINATE);
        require(is_near, "the point of support is beyond the coordinate limit")?;
        require(x.abs() + y.abs() <= f32::MAX.into(), "a platform's travel must be finite")?;
        Ok(PlatformAnchor { body, pose, point, travel: DVec2::new(x, y) })
    }
}
