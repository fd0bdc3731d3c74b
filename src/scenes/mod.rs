//! Seeded benchmark scenes.
