//! The one place that names the hash function.

/// Key it with tuples, not packed integers: the hash barely mixes high bits.
/// Its iteration order differs between platforms, so no result may follow it.
pub(crate) type HashMap<K, V> = fxhash::FxHashMap<K, V>;
