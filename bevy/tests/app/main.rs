//! Headless apps.

mod bad_data;
mod events;
mod following;
mod motion;
mod oracle;
mod queries;
mod support;
mod tiles;
