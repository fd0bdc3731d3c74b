//! Handles, columns, filters, events and queries.
