//! An update's search for contacts, the list that it leaves, and the events.
//!
//! `pipeline` runs the broad and narrow phases, and gives `raw` contacts that name bodies by row.
//! `list` expands those as they are read, and `events` compares them with the last update's. While
//! few bodies change, only the pairs `around` them are found, and the other contacts are `kept`.

mod around;
mod candidates;
mod contact;
mod entries;
mod events;
mod faces;
mod kept;
mod list;
mod pieces;
mod pipeline;
mod raw;
mod running;

pub use contact::BodyContact;
pub(crate) use events::Events;
pub use events::{Event, EventKind};
pub(crate) use list::Contacts;
pub(crate) use pipeline::Pipeline;
pub(crate) use raw::RawContacts;
