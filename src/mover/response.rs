//! The ways in which a mover can meet an obstacle.

/// What a mover does about something in its way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// Go on along the surface, and push it if it is a pushable body.
    #[default]
    Slide,
    /// Go on in the mirrored direction, keeping this share of the speed into the surface.
    /// A restitution of 1 loses nothing.
    Bounce(f32),
    /// Stop there, with no velocity.
    Stick,
    /// Go through, and report it.
    Pass,
    /// Go on as the function given to [`Mover::custom`](crate::Mover::custom) says.
    Custom,
}
