/* hitgrid: contacts among circles and boxes, and neighbor search in 2D and 3D.
 *
 * A call that can fail returns a HitgridStatus, and hitgrid_last_error() then names the cause. A null pointer is an
 * error, unless a field says that it may be left out. Any other pointer must be valid: an array has as many values as
 * its set's count, and a handle comes from a function whose name ends in _new, and has not been freed.
 *
 * A handle owns the arrays of its results, which last until the next call with that handle. It may be used by one
 * thread at a time. Your arrays are only read, and are not kept. */

#ifndef HITGRID_H
#define HITGRID_H

/* Made by cbindgen. To remake it, run: HITGRID_WRITE_HEADER=1 cargo test -p hitgrid-c */

#include <stddef.h>
#include <stdint.h>

/**
 * How a call ended. After an error, the handle keeps its settings and can be used again.
 */
typedef enum HitgridStatus {
  /**
   * It succeeded.
   */
  HITGRID_STATUS_OK = 0,
  /**
   * A pointer that is needed is null.
   */
  HITGRID_STATUS_NULL_POINTER,
  /**
   * A setting, a coordinate or a size is not valid.
   */
  HITGRID_STATUS_INVALID_INPUT,
  /**
   * There are more pairs than the limit.
   */
  HITGRID_STATUS_TOO_MANY_PAIRS,
  /**
   * There is no memory for the result, or no thread could be started.
   */
  HITGRID_STATUS_OUT_OF_MEMORY,
  /**
   * A fault in hitgrid.
   */
  HITGRID_STATUS_INTERNAL_ERROR,
} HitgridStatus;

/**
 * Finds the contacts among circles and axis-aligned boxes in the plane. Keep it from frame to frame, since it
 * reuses its memory.
 */
typedef struct HitgridDetector HitgridDetector;

/**
 * Finds neighbors among points or spheres, in 2D or 3D. Keep it from step to step, since it reuses its memory.
 */
typedef struct HitgridSearch HitgridSearch;

/**
 * One value for each body, in your own memory. Make one with `hitgrid_floats` or `hitgrid_doubles`, or leave it
 * all zero where it is not needed. The columns of one query, or of one set of bodies, are all
 * `float` or all `double`.
 */
typedef struct HitgridColumn {
  /**
   * The first value, if they are `float`s.
   */
  const float *floats;
  /**
   * The first value, if they are `double`s.
   */
  const double *doubles;
  /**
   * The bytes from one value to the next, or zero if they follow each other.
   */
  size_t stride;
} HitgridColumn;

/**
 * A set of circles, or of boxes. Give the columns of one shape, and leave the others zero.
 */
typedef struct HitgridBodies {
  size_t count;
  struct HitgridColumn x;
  struct HitgridColumn y;
  struct HitgridColumn radii;
  struct HitgridColumn min_x;
  struct HitgridColumn min_y;
  struct HitgridColumn max_x;
  struct HitgridColumn max_y;
} HitgridBodies;

/**
 * Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
 */
typedef struct HitgridContact2f32 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * A unit vector from `a` to `b`.
   */
  float normal[2];
  /**
   * It is above zero.
   */
  float depth;
} HitgridContact2f32;

/**
 * A contact in 2D and `float`.
 */
typedef struct HitgridContact2f32 HitgridContact2f;

/**
 * Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
 */
typedef struct HitgridContact3f32 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * A unit vector from `a` to `b`.
   */
  float normal[3];
  /**
   * It is above zero.
   */
  float depth;
} HitgridContact3f32;

/**
 * A contact in 3D and `float`.
 */
typedef struct HitgridContact3f32 HitgridContact3f;

/**
 * Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
 */
typedef struct HitgridContact2f64 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * A unit vector from `a` to `b`.
   */
  double normal[2];
  /**
   * It is above zero.
   */
  double depth;
} HitgridContact2f64;

/**
 * A contact in 2D and `double`.
 */
typedef struct HitgridContact2f64 HitgridContact2d;

/**
 * Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
 */
typedef struct HitgridContact3f64 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * A unit vector from `a` to `b`.
   */
  double normal[3];
  /**
   * It is above zero.
   */
  double depth;
} HitgridContact3f64;

/**
 * A contact in 3D and `double`.
 */
typedef struct HitgridContact3f64 HitgridContact3d;

/**
 * A list of contacts. A detector's are always `float2`. A search's are in the one array that has its
 * precision and dimensions, and the others are null.
 */
typedef struct HitgridContacts {
  /**
   * How many there are.
   */
  size_t count;
  const HitgridContact2f *float2;
  const HitgridContact3f *float3;
  const HitgridContact2d *double2;
  const HitgridContact3d *double3;
} HitgridContacts;

/**
 * A set of points or spheres.
 */
typedef struct HitgridPoints {
  size_t count;
  struct HitgridColumn x;
  struct HitgridColumn y;
  /**
   * Leave it zero in 2D.
   */
  struct HitgridColumn z;
  /**
   * Leave it zero for points.
   */
  struct HitgridColumn radii;
} HitgridPoints;

/**
 * What to search. Give one of `cutoff`, `cutoffs` and the points' radii, and leave the others zero.
 */
typedef struct HitgridQuery {
  /**
   * The points whose neighbors are wanted.
   */
  struct HitgridPoints points;
  /**
   * Two points that are less than this far apart are a pair.
   */
  double cutoff;
  /**
   * A cutoff for each of `points`. Within one set, the larger of a pair's two decides.
   */
  struct HitgridColumn cutoffs;
  /**
   * It may be left null. If not, each pair is one of `points` and one of these. They may have radii only if
   * `points` have, and are otherwise of no size.
   */
  const struct HitgridPoints *others;
} HitgridQuery;

/**
 * Two bodies, by their indices in your arrays.
 */
typedef struct HitgridPair {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
} HitgridPair;

/**
 * A list of pairs.
 */
typedef struct HitgridPairs {
  /**
   * How many there are.
   */
  size_t count;
  /**
   * The pairs.
   */
  const struct HitgridPair *items;
} HitgridPairs;

/**
 * Two points that are near each other.
 */
typedef struct HitgridOffset2f32 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * From `a` to the image of `b`.
   */
  float offset[2];
  /**
   * The offset's length.
   */
  float distance;
} HitgridOffset2f32;

/**
 * A pair with its offset in 2D and `float`.
 */
typedef struct HitgridOffset2f32 HitgridOffset2f;

/**
 * Two points that are near each other.
 */
typedef struct HitgridOffset3f32 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * From `a` to the image of `b`.
   */
  float offset[3];
  /**
   * The offset's length.
   */
  float distance;
} HitgridOffset3f32;

/**
 * A pair with its offset in 3D and `float`.
 */
typedef struct HitgridOffset3f32 HitgridOffset3f;

/**
 * Two points that are near each other.
 */
typedef struct HitgridOffset2f64 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * From `a` to the image of `b`.
   */
  double offset[2];
  /**
   * The offset's length.
   */
  double distance;
} HitgridOffset2f64;

/**
 * A pair with its offset in 2D and `double`.
 */
typedef struct HitgridOffset2f64 HitgridOffset2d;

/**
 * Two points that are near each other.
 */
typedef struct HitgridOffset3f64 {
  /**
   * The lower index, or with two sets that in the first.
   */
  uint32_t a;
  /**
   * The other.
   */
  uint32_t b;
  /**
   * From `a` to the image of `b`.
   */
  double offset[3];
  /**
   * The offset's length.
   */
  double distance;
} HitgridOffset3f64;

/**
 * A pair with its offset in 3D and `double`.
 */
typedef struct HitgridOffset3f64 HitgridOffset3d;

/**
 * A list of pairs with offsets, in the one array that has the search's precision and dimensions.
 */
typedef struct HitgridOffsets {
  /**
   * How many there are.
   */
  size_t count;
  const HitgridOffset2f *float2;
  const HitgridOffset3f *float3;
  const HitgridOffset2d *double2;
  const HitgridOffset3d *double3;
} HitgridOffsets;

/**
 * A point, and a periodic image of another or of itself.
 */
typedef struct HitgridShift2 {
  /**
   * The lower index.
   */
  uint32_t a;
  /**
   * The higher index, or the same.
   */
  uint32_t b;
  /**
   * How many of each of the cell's vectors take `b` to its image.
   */
  int32_t shift[2];
} HitgridShift2;

/**
 * A point, and a periodic image of another or of itself.
 */
typedef struct HitgridShift3 {
  /**
   * The lower index.
   */
  uint32_t a;
  /**
   * The higher index, or the same.
   */
  uint32_t b;
  /**
   * How many of each of the cell's vectors take `b` to its image.
   */
  int32_t shift[3];
} HitgridShift3;

/**
 * A list of pairs with shifts, in the one array that has the search's dimensions.
 */
typedef struct HitgridShifts {
  /**
   * How many there are.
   */
  size_t count;
  const struct HitgridShift2 *items2;
  const struct HitgridShift3 *items3;
} HitgridShifts;

/**
 * A list for each point. Those of point `i` are `indices[starts[i]]` up to `indices[starts[i + 1]]`.
 */
typedef struct HitgridLists {
  /**
   * The number of points.
   */
  size_t count;
  /**
   * It has `count + 1` values, or is null after an error.
   */
  const size_t *starts;
  /**
   * All lists, end to end.
   */
  const uint32_t *indices;
} HitgridLists;

/**
 * A point near a query.
 */
typedef struct HitgridNeighbor2f32 {
  /**
   * Its index.
   */
  uint32_t index;
  /**
   * From the query to its image.
   */
  float offset[2];
  /**
   * The offset's length.
   */
  float distance;
} HitgridNeighbor2f32;

/**
 * A neighbor in 2D and `float`.
 */
typedef struct HitgridNeighbor2f32 HitgridNeighbor2f;

/**
 * A point near a query.
 */
typedef struct HitgridNeighbor3f32 {
  /**
   * Its index.
   */
  uint32_t index;
  /**
   * From the query to its image.
   */
  float offset[3];
  /**
   * The offset's length.
   */
  float distance;
} HitgridNeighbor3f32;

/**
 * A neighbor in 3D and `float`.
 */
typedef struct HitgridNeighbor3f32 HitgridNeighbor3f;

/**
 * A point near a query.
 */
typedef struct HitgridNeighbor2f64 {
  /**
   * Its index.
   */
  uint32_t index;
  /**
   * From the query to its image.
   */
  double offset[2];
  /**
   * The offset's length.
   */
  double distance;
} HitgridNeighbor2f64;

/**
 * A neighbor in 2D and `double`.
 */
typedef struct HitgridNeighbor2f64 HitgridNeighbor2d;

/**
 * A point near a query.
 */
typedef struct HitgridNeighbor3f64 {
  /**
   * Its index.
   */
  uint32_t index;
  /**
   * From the query to its image.
   */
  double offset[3];
  /**
   * The offset's length.
   */
  double distance;
} HitgridNeighbor3f64;

/**
 * A neighbor in 3D and `double`.
 */
typedef struct HitgridNeighbor3f64 HitgridNeighbor3d;

/**
 * The nearest of each point, nearest first, in the one array that has the search's precision and dimensions.
 * Point `i` has `counts[i]` of them, from `i * stride` on.
 */
typedef struct HitgridNearest {
  /**
   * The number of points.
   */
  size_t count;
  /**
   * How many each has.
   */
  const uint32_t *counts;
  /**
   * It may be less than `k`, if there are fewer points than that.
   */
  size_t stride;
  const HitgridNeighbor2f *float2;
  const HitgridNeighbor3f *float3;
  const HitgridNeighbor2d *double2;
  const HitgridNeighbor3d *double3;
} HitgridNearest;



#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.2.0".
 */
const char *hitgrid_version(void);

/**
 * Ends a frame on Tracy's timeline. It does nothing unless the library was built with Tracy.
 */
void hitgrid_mark_frame(void);

/**
 * A column of `float`s. In an array of structs, `first` is a member of the first, and `stride` is their size.
 */
struct HitgridColumn hitgrid_floats(const float *first, size_t stride);

/**
 * A column of `double`s. In an array of structs, `first` is a member of the first, and `stride` is their size.
 */
struct HitgridColumn hitgrid_doubles(const double *first, size_t stride);

/**
 * Makes a detector. The strategy is "auto", "grid", "quadtree", "rtree" or "brute"; all give the same contacts.
 */
enum HitgridStatus hitgrid_detector_new(const char *strategy, struct HitgridDetector **detector);

/**
 * Frees a detector and its results. As with `free`, null does nothing.
 */
void hitgrid_detector_free(struct HitgridDetector *detector);

/**
 * Sets how many threads search. One is the calling thread, and zero, the default, is one for each core. No result
 * depends on it.
 */
enum HitgridStatus hitgrid_detector_set_threads(struct HitgridDetector *detector, size_t threads);

/**
 * Makes space repeat with these periods. Zero leaves an axis open. A pair is tested at its nearest image.
 */
enum HitgridStatus hitgrid_detector_set_periods(struct HitgridDetector *detector, double x, double y);

/**
 * Sets the most candidate pairs in a frame, 50 million by default.
 */
enum HitgridStatus hitgrid_detector_set_pair_limit(struct HitgridDetector *detector, size_t limit);

/**
 * Finds each two bodies of a set that overlap. Touching is not overlapping.
 */
enum HitgridStatus hitgrid_detector_contacts(struct HitgridDetector *detector,
                                             const struct HitgridBodies *bodies,
                                             struct HitgridContacts *contacts);

/**
 * Finds the contacts of a body `a` of the first set with a body `b` of the second.
 */
enum HitgridStatus hitgrid_detector_contacts_between(struct HitgridDetector *detector,
                                                     const struct HitgridBodies *first,
                                                     const struct HitgridBodies *second,
                                                     struct HitgridContacts *contacts);

/**
 * Makes a search in two or three dimensions, in open space and with no skin.
 */
enum HitgridStatus hitgrid_search_new(size_t dimensions, struct HitgridSearch **search);

/**
 * Frees a search and its results. As with `free`, null does nothing.
 */
void hitgrid_search_free(struct HitgridSearch *search);

/**
 * Sets how many threads search. One is the calling thread, and zero, the default, is one for each core. No result
 * depends on it.
 */
enum HitgridStatus hitgrid_search_set_threads(struct HitgridSearch *search, size_t threads);

/**
 * Makes space repeat in an upright box, with a period for each dimension. Zero leaves an axis open. Points may lie
 * outside the box.
 */
enum HitgridStatus hitgrid_search_set_periods(struct HitgridSearch *search, const double *periods);

/**
 * Makes space repeat by the vectors of a cell, which may be tilted: four numbers in 2D and nine in 3D, one vector
 * after another. A vector of zeros leaves its axis open.
 */
enum HitgridStatus hitgrid_search_set_cell(struct HitgridSearch *search, const double *vectors);

/**
 * Sets a Verlet skin: the points are sorted again only once one has moved by half of it. It changes no pair.
 */
enum HitgridStatus hitgrid_search_set_skin(struct HitgridSearch *search, double skin);

/**
 * Sets the most pairs in a result, 500 million by default.
 */
enum HitgridStatus hitgrid_search_set_pair_limit(struct HitgridSearch *search, size_t limit);

/**
 * Finds every pair once, in no particular order. Two points have a pair for each periodic image within reach,
 * and in a small cell a point may pair with its own images.
 */
enum HitgridStatus hitgrid_search_pairs(struct HitgridSearch *search,
                                        const struct HitgridQuery *query,
                                        struct HitgridPairs *pairs);

/**
 * As `hitgrid_search_pairs`, with the offset and the distance of each pair.
 */
enum HitgridStatus hitgrid_search_offsets(struct HitgridSearch *search,
                                          const struct HitgridQuery *query,
                                          struct HitgridOffsets *offsets);

/**
 * As `hitgrid_search_pairs`, with the normal and the depth of each overlap among spheres or circles.
 */
enum HitgridStatus hitgrid_search_contacts(struct HitgridSearch *search,
                                           const struct HitgridQuery *query,
                                           struct HitgridContacts *contacts);

/**
 * As `hitgrid_search_pairs`, with the shift of each pair's image. It takes no `others`.
 */
enum HitgridStatus hitgrid_search_shifts(struct HitgridSearch *search,
                                         const struct HitgridQuery *query,
                                         struct HitgridShifts *shifts);

/**
 * Finds a list of neighbors for each point, so within one set each pair is in two lists.
 */
enum HitgridStatus hitgrid_search_lists(struct HitgridSearch *search,
                                        const struct HitgridQuery *query,
                                        struct HitgridLists *lists);

/**
 * Finds the `k` nearest of each point, less than the query's cutoff away unless that is zero. Ties go to the lower
 * index, and within one set a point is not its own neighbor. Each point counts once, at its nearest image. The
 * query may have no radii and no column of cutoffs.
 */
enum HitgridStatus hitgrid_search_nearest(struct HitgridSearch *search,
                                          const struct HitgridQuery *query,
                                          size_t k,
                                          struct HitgridNearest *nearest);

/**
 * The cause of the last error on this thread, or an empty string. It lasts until the thread's next error.
 */
const char *hitgrid_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HITGRID_H */
