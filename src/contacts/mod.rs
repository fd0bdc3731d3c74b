//! An update's search for contacts, the list that it leaves, and the events.
//!
//! `pipeline` runs the broad and narrow phases, and gives `raw` contacts that name bodies by row.
//! `list` expands those as they are read, and `events` compares them with the last update's.

mod candidates;
mod entries;
mod events;
mod faces;
mod list;
mod pieces;
mod pipeline;
mod raw;

pub(crate) use events::Events;
pub use events::{Event, EventKind};
pub use list::BodyContact;
pub(crate) use list::Contacts;
pub(crate) use pipeline::Pipeline;
pub(crate) use raw::RawContacts;
