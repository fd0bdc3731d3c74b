//! The results, whose arrays are the library's own. Their items have the layouts of its types.

use std::mem::offset_of;
use std::ptr::null;

use hitgrid::{Contact, ImagePair, Pair, PointNeighbor, PointPair, SphereContact};

/// Two bodies, by their indices in your arrays.
#[repr(C)]
pub struct HitgridPair {
    /// The lower index, or with two sets that in the first.
    pub a: u32,
    /// The other.
    pub b: u32,
}

/// Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
#[repr(C)]
pub struct HitgridContact<const D: usize, T> {
    /// The lower index, or with two sets that in the first.
    pub a: u32,
    /// The other.
    pub b: u32,
    /// A unit vector from `a` to `b`.
    pub normal: [T; D],
    /// It is above zero.
    pub depth: T,
}

/// Two points that are near each other.
#[repr(C)]
pub struct HitgridOffset<const D: usize, T> {
    /// The lower index, or with two sets that in the first.
    pub a: u32,
    /// The other.
    pub b: u32,
    /// From `a` to the image of `b`.
    pub offset: [T; D],
    /// The offset's length.
    pub distance: T,
}

/// A point, and a periodic image of another or of itself.
#[repr(C)]
pub struct HitgridShift<const D: usize> {
    /// The lower index.
    pub a: u32,
    /// The higher index, or the same.
    pub b: u32,
    /// How many of each of the cell's vectors take `b` to its image.
    pub shift: [i32; D],
}

/// A point near a query.
#[repr(C)]
pub struct HitgridNeighbor<const D: usize, T> {
    /// Its index.
    pub index: u32,
    /// From the query to its image.
    pub offset: [T; D],
    /// The offset's length.
    pub distance: T,
}

macro_rules! assert_same_layout {
    ($ours:ty, $theirs:ty, $($field:ident),*) => {
        const _: () = assert!(size_of::<$ours>() == size_of::<$theirs>() $(&& offset_of!($ours, $field) == offset_of!($theirs, $field))*);
    };
}

macro_rules! assert_same_layouts {
    ($($D:literal $T:ty),*) => {$(
        assert_same_layout!(HitgridContact<$D, $T>, SphereContact<$D, $T>, a, b, normal, depth);
        assert_same_layout!(HitgridOffset<$D, $T>, PointPair<$D, $T>, a, b, offset, distance);
        assert_same_layout!(HitgridNeighbor<$D, $T>, PointNeighbor<$D, $T>, index, offset, distance);
        assert_same_layout!(HitgridShift<$D>, ImagePair<$D>, a, b, shift);
    )*};
}

assert_same_layout!(HitgridPair, Pair, a, b);
assert_same_layout!(HitgridContact<2, f32>, Contact, a, b, normal, depth);
assert_same_layouts!(2 f32, 3 f32, 2 f64, 3 f64);

/// A contact in 2D and `float`.
pub type HitgridContact2f = HitgridContact<2, f32>;
/// A contact in 3D and `float`.
pub type HitgridContact3f = HitgridContact<3, f32>;
/// A contact in 2D and `double`.
pub type HitgridContact2d = HitgridContact<2, f64>;
/// A contact in 3D and `double`.
pub type HitgridContact3d = HitgridContact<3, f64>;
/// A pair with its offset in 2D and `float`.
pub type HitgridOffset2f = HitgridOffset<2, f32>;
/// A pair with its offset in 3D and `float`.
pub type HitgridOffset3f = HitgridOffset<3, f32>;
/// A pair with its offset in 2D and `double`.
pub type HitgridOffset2d = HitgridOffset<2, f64>;
/// A pair with its offset in 3D and `double`.
pub type HitgridOffset3d = HitgridOffset<3, f64>;
/// A neighbor in 2D and `float`.
pub type HitgridNeighbor2f = HitgridNeighbor<2, f32>;
/// A neighbor in 3D and `float`.
pub type HitgridNeighbor3f = HitgridNeighbor<3, f32>;
/// A neighbor in 2D and `double`.
pub type HitgridNeighbor2d = HitgridNeighbor<2, f64>;
/// A neighbor in 3D and `double`.
pub type HitgridNeighbor3d = HitgridNeighbor<3, f64>;
/// A pair with its shift in 2D.
pub type HitgridShift2 = HitgridShift<2>;
/// A pair with its shift in 3D.
pub type HitgridShift3 = HitgridShift<3>;

/// A list of pairs.
#[repr(C)]
pub struct HitgridPairs {
    /// How many there are.
    pub count: usize,
    /// The pairs.
    pub items: *const HitgridPair,
}

/// A list of contacts. A detector's are always `float2`. A search's are in the one array that has its
/// precision and dimensions, and the others are null.
#[repr(C)]
#[allow(missing_docs, reason = "the struct's comment describes its arrays")]
pub struct HitgridContacts {
    /// How many there are.
    pub count: usize,
    pub float2: *const HitgridContact2f,
    pub float3: *const HitgridContact3f,
    pub double2: *const HitgridContact2d,
    pub double3: *const HitgridContact3d,
}

/// A list of pairs with offsets, in the one array that has the search's precision and dimensions.
#[repr(C)]
#[allow(missing_docs, reason = "the struct's comment describes its arrays")]
pub struct HitgridOffsets {
    /// How many there are.
    pub count: usize,
    pub float2: *const HitgridOffset2f,
    pub float3: *const HitgridOffset3f,
    pub double2: *const HitgridOffset2d,
    pub double3: *const HitgridOffset3d,
}

/// A list of pairs with shifts, in the one array that has the search's dimensions.
#[repr(C)]
#[allow(missing_docs, reason = "the struct's comment describes its arrays")]
pub struct HitgridShifts {
    /// How many there are.
    pub count: usize,
    pub items2: *const HitgridShift2,
    pub items3: *const HitgridShift3,
}

/// A list for each point. Those of point `i` are `indices[starts[i]]` up to `indices[starts[i + 1]]`.
#[repr(C)]
pub struct HitgridLists {
    /// The number of points.
    pub count: usize,
    /// It has `count + 1` values, or is null after an error.
    pub starts: *const usize,
    /// All lists, end to end.
    pub indices: *const u32,
}

/// The nearest of each point, nearest first, in the one array that has the search's precision and dimensions.
/// Point `i` has `counts[i]` of them, from `i * stride` on.
#[repr(C)]
#[allow(missing_docs, reason = "the struct's comment describes its arrays")]
pub struct HitgridNearest {
    /// The number of points.
    pub count: usize,
    /// How many each has.
    pub counts: *const u32,
    /// It may be less than `k`, if there are fewer points than that.
    pub stride: usize,
    pub float2: *const HitgridNeighbor2f,
    pub float3: *const HitgridNeighbor3f,
    pub double2: *const HitgridNeighbor2d,
    pub double3: *const HitgridNeighbor3d,
}

/// A search's precision and dimensions, in the order of a result's arrays.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Float2,
    Float3,
    Double2,
    Double3,
}

/// The arrays of any result. It holds addresses, so that it can leave a pool's thread.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub count: usize,
    form: Form,
    items: usize,
    /// The starts or the counts of lists.
    lists: usize,
    stride: usize,
}

impl Found {
    /// What a call that fails gives.
    pub const NOTHING: Self = Self { count: 0, form: Form::Float2, items: 0, lists: 0, stride: 0 };

    pub fn items<Item>(form: Form, items: &[Item]) -> Self {
        Self {
            count: items.len(),
            form,
            items: items.as_ptr().expose_provenance(),
            ..Self::NOTHING
        }
    }

    pub fn in_lists<Bound>(self, count: usize, bounds: &[Bound], stride: usize) -> Self {
        Self { count, lists: bounds.as_ptr().expose_provenance(), stride, ..self }
    }

    fn array<Item>(self, forms: &[Form]) -> *const Item {
        if forms.contains(&self.form) {
            std::ptr::with_exposed_provenance(self.items)
        } else {
            null()
        }
    }
}

impl From<Found> for HitgridPairs {
    fn from(found: Found) -> Self {
        Self { count: found.count, items: found.array(&[found.form]) }
    }
}

impl From<Found> for HitgridShifts {
    fn from(found: Found) -> Self {
        let (items2, items3) = (
            found.array(&[Form::Float2, Form::Double2]),
            found.array(&[Form::Float3, Form::Double3]),
        );
        Self { count: found.count, items2, items3 }
    }
}

impl From<Found> for HitgridLists {
    fn from(found: Found) -> Self {
        Self {
            count: found.count,
            starts: std::ptr::with_exposed_provenance(found.lists),
            indices: found.array(&[found.form]),
        }
    }
}

macro_rules! in_four_forms {
    ($result:ty, $found:ident $(, $field:ident: $value:expr)*) => {
        impl From<Found> for $result {
            fn from($found: Found) -> Self {
                Self {
                    count: $found.count,
                    float2: $found.array(&[Form::Float2]),
                    float3: $found.array(&[Form::Float3]),
                    double2: $found.array(&[Form::Double2]),
                    double3: $found.array(&[Form::Double3]),
                    $($field: $value),*
                }
            }
        }
    };
}

in_four_forms!(HitgridContacts, found);
in_four_forms!(HitgridOffsets, found);
in_four_forms!(HitgridNearest, found, counts: std::ptr::with_exposed_provenance(found.lists), stride: found.stride);
