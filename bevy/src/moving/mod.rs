//! Moving entities by their velocities: `free` ones through everything, `single` ones among solids one at a
//! time, and the `crowd` all at once.

pub(crate) mod crowd;
pub(crate) mod free;
pub(crate) mod single;
mod stage;

use bevy_math::Vec2;
use bevy_time::Time;

use crate::complaints::Cause;
use crate::motion::LinearVelocity;
use crate::placement::is_within_limit;

#[inline]
fn displacement(&LinearVelocity(velocity): &LinearVelocity, time: &Time) -> Result<Vec2, Cause> {
    let by = velocity * time.delta_secs();
    if is_within_limit(by) {
        Ok(by)
    } else {
        Err(format!("its LinearVelocity is {velocity}").into())
    }
}
