/* Every call, from C, against brute force. Coordinates are multiples of 1/16, so all squares are exact. */

#define _POSIX_C_SOURCE 200809L
#undef NDEBUG
#include <assert.h>
#include <hitgrid.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) assert((call) == HITGRID_STATUS_OK)
#define FAILS(call, status, words) assert((call) == HITGRID_STATUS_##status && strstr(hitgrid_last_error(), words))
/* A member of an item, from whichever of a result's arrays is set. */
#define OF(result, at, member) \
    (result.float2 ? result.float2[at].member : result.float3 ? result.float3[at].member \
     : result.double2 ? result.double2[at].member : result.double3[at].member)

enum { MANY = 5000, FEW = 300, SIDE = 8 };

/* The same numbers, as columns of float and as rows of double: x, y, z and a radius. */
static float columns[4][MANY];
static double rows[MANY][4];

static HitgridColumn column(int is_double, int which) {
    return is_double ? hitgrid_doubles(&rows[0][which], sizeof rows[0]) : hitgrid_floats(columns[which], 0);
}

static double square(size_t a, size_t b, size_t dimensions) {
    double sum = 0;
    for (size_t axis = 0; axis < dimensions; axis++) sum += pow(remainder(rows[b][axis] - rows[a][axis], SIDE), 2);
    return sum;
}

/* With a cutoff of zero, the radii decide. */
static size_t count_pairs(size_t dimensions, double cutoff) {
    size_t count = 0;
    for (size_t a = 0; a < FEW; a++) {
        for (size_t b = 0; b < a; b++) count += square(a, b, dimensions) < pow(cutoff ? cutoff : rows[a][3] + rows[b][3], 2);
    }
    return count;
}

static void test_search(size_t dimensions, int is_double) {
    HitgridSearch *search;
    OK(hitgrid_search_new(dimensions, &search));
    const double periods[] = {SIDE, SIDE, SIDE};
    OK(hitgrid_search_set_periods(search, periods));
    OK(hitgrid_search_set_skin(search, 0.25));
    HitgridQuery query = {.points = {.count = FEW, .x = column(is_double, 0), .y = column(is_double, 1)}, .cutoff = 1};
    if (dimensions == 3) query.points.z = column(is_double, 2);
    const size_t expected = count_pairs(dimensions, 1);

    HitgridPairs pairs;
    OK(hitgrid_search_pairs(search, &query, &pairs));
    assert(expected > 50 && pairs.count == expected);
    for (size_t i = 0; i < pairs.count; i++) assert(square(pairs.items[i].a, pairs.items[i].b, dimensions) < 1);

    HitgridOffsets offsets;
    OK(hitgrid_search_offsets(search, &query, &offsets));
    assert(offsets.count == expected && !offsets.double3 == !(is_double && dimensions == 3));
    for (size_t i = 0; i < offsets.count; i++) {
        const size_t a = OF(offsets, i, a), b = OF(offsets, i, b);
        assert(OF(offsets, i, offset[1]) == remainder(rows[b][1] - rows[a][1], SIDE));
        assert(fabs(OF(offsets, i, distance) - sqrt(square(a, b, dimensions))) < 1e-6);
    }

    HitgridLists lists;
    OK(hitgrid_search_lists(search, &query, &lists));
    assert(lists.count == FEW && lists.starts[FEW] == 2 * expected);
    for (size_t a = 0; a < FEW; a++) {
        for (size_t at = lists.starts[a]; at < lists.starts[a + 1]; at++) assert(square(a, lists.indices[at], dimensions) < 1);
    }

    HitgridNearest nearest;
    query.cutoff = 0;
    OK(hitgrid_search_nearest(search, &query, 3, &nearest));
    for (size_t a = 0; a < FEW; a++) {
        const double third = square(a, OF(nearest, a * nearest.stride + 2, index), dimensions);
        size_t nearer = 0, as_near = 0;
        for (size_t b = 0; b < FEW; b++) {
            nearer += b != a && square(a, b, dimensions) < third;
            as_near += b != a && square(a, b, dimensions) <= third;
        }
        assert(nearest.counts[a] == 3 && nearer < 3 && as_near >= 3);
    }

    /* A tilted cell with the same lattice as the box. */
    const double cells[2][9] = {{SIDE, 0, SIDE, SIDE}, {SIDE, 0, 0, SIDE, SIDE, 0, 0, 0, SIDE}};
    OK(hitgrid_search_set_cell(search, cells[dimensions - 2]));
    query.points.radii = column(is_double, 3);
    HitgridContacts contacts;
    OK(hitgrid_search_contacts(search, &query, &contacts));
    assert(contacts.count == count_pairs(dimensions, 0));
    for (size_t i = 0; i < contacts.count; i++) {
        const size_t a = OF(contacts, i, a), b = OF(contacts, i, b);
        assert(fabs(OF(contacts, i, depth) - (rows[a][3] + rows[b][3] - sqrt(square(a, b, dimensions)))) < 1e-5);
    }
    HitgridShifts shifts;
    OK(hitgrid_search_shifts(search, &query, &shifts));
    assert(shifts.count == contacts.count);
    for (size_t i = 0; dimensions == 2 && i < shifts.count; i++) {
        const HitgridShift2 pair = shifts.items2[i];
        assert(fabs(rows[pair.b][1] - rows[pair.a][1] + pair.shift[1] * SIDE) < 1);
    }

    /* Between a set and itself, each sphere also meets itself. */
    query.others = &query.points;
    OK(hitgrid_search_pairs(search, &query, &pairs));
    assert(pairs.count == 2 * shifts.count + FEW);
    hitgrid_search_free(search);
}

static void test_detector(const char *strategy, int is_double) {
    HitgridDetector *detector;
    HitgridContacts contacts;
    OK(hitgrid_detector_new(strategy, &detector));
    OK(hitgrid_detector_set_periods(detector, SIDE, SIDE));
    const HitgridBodies circles = {.count = FEW, .x = column(is_double, 0), .y = column(is_double, 1), .radii = column(is_double, 3)};
    OK(hitgrid_detector_contacts(detector, &circles, &contacts));
    assert(contacts.count == count_pairs(2, 0));

    const float edges[] = {-1, -1, 99, 99};
    const HitgridBodies cover = {.count = 1, .min_x = hitgrid_floats(edges, 0), .min_y = hitgrid_floats(edges + 1, 0),
                                 .max_x = hitgrid_floats(edges + 2, 0), .max_y = hitgrid_floats(edges + 3, 0)};
    OK(hitgrid_detector_set_periods(detector, 0, 0));
    OK(hitgrid_detector_contacts_between(detector, &cover, &circles, &contacts));
    assert(contacts.count == FEW && contacts.float2[FEW - 1].a == 0);
    OK(hitgrid_detector_set_pair_limit(detector, 10));
    FAILS(hitgrid_detector_contacts(detector, &circles, &contacts), TOO_MANY_PAIRS, "limit of 10");
    hitgrid_detector_free(detector);
}

static void test_threads(void) {
    const HitgridQuery query = {.points = {.count = MANY, .x = column(0, 0), .y = column(0, 1), .z = column(0, 2)}, .cutoff = 0.5};
    HitgridSearch *searches[3];
    HitgridPairs pairs[3];
    for (size_t threads = 0; threads < 3; threads++) {
        OK(hitgrid_search_new(3, &searches[threads]));
        OK(hitgrid_search_set_threads(searches[threads], threads));
        OK(hitgrid_search_pairs(searches[threads], &query, &pairs[threads]));
        assert(pairs[threads].count > MANY && pairs[threads].count == pairs[0].count);
        assert(memcmp(pairs[threads].items, pairs[0].items, pairs[0].count * sizeof(HitgridPair)) == 0);
    }
    for (size_t threads = 0; threads < 3; threads++) hitgrid_search_free(searches[threads]);
}

static void test_errors(void) {
    HitgridDetector *detector;
    FAILS(hitgrid_detector_new("octree", &detector), INVALID_INPUT, "quadtree");
    FAILS(hitgrid_detector_new(NULL, &detector), NULL_POINTER, "strategy");
    FAILS(hitgrid_detector_set_threads(detector, 1), NULL_POINTER, "detector");
    hitgrid_detector_free(detector);

    HitgridSearch *search;
    HitgridPairs pairs;
    FAILS(hitgrid_search_new(4, &search), INVALID_INPUT, "2 or 3");
    FAILS(hitgrid_search_new(2, NULL), NULL_POINTER, "result");
    OK(hitgrid_search_new(2, &search));
    FAILS(hitgrid_search_set_periods(search, NULL), NULL_POINTER, "periods");
    FAILS(hitgrid_search_set_periods(search, (double[]){1, -1}), INVALID_INPUT, "the period of y must be");
    FAILS(hitgrid_search_set_cell(search, (double[]){1, 1, 2, 2}), INVALID_INPUT, "flat");
    FAILS(hitgrid_search_set_skin(search, NAN), INVALID_INPUT, "skin");
    FAILS(hitgrid_search_set_threads(search, -1), INVALID_INPUT, "limit");
    FAILS(hitgrid_search_pairs(search, NULL, &pairs), NULL_POINTER, "query");

    HitgridQuery query = {.cutoff = 1};
    OK(hitgrid_search_pairs(search, &query, &pairs));
    query.points = (HitgridPoints){.count = 2, .x = column(0, 0)};
    FAILS(hitgrid_search_pairs(search, &query, &pairs), NULL_POINTER, "y is null");
    query.points.y = column(1, 1);
    FAILS(hitgrid_search_pairs(search, &query, &pairs), INVALID_INPUT, "all float or all double");
    query.points.y = hitgrid_floats(columns[1], 3);
    FAILS(hitgrid_search_pairs(search, &query, &pairs), INVALID_INPUT, "stride is in bytes");
    const float with_nan[] = {0, NAN};
    query.points.y = hitgrid_floats(with_nan, 0);
    FAILS(hitgrid_search_pairs(search, &query, &pairs), INVALID_INPUT, "1");
    assert(pairs.count == 0 && pairs.items == NULL);
    query.points.y = query.cutoffs = column(0, 3);
    FAILS(hitgrid_search_pairs(search, &query, &pairs), INVALID_INPUT, "exactly one");
    query.cutoff = 0;
    OK(hitgrid_search_pairs(search, &query, &pairs));
    query.points.count = -1;
    FAILS(hitgrid_search_pairs(search, &query, &pairs), INVALID_INPUT, "too many");
    hitgrid_search_free(search);
}

/* A child has none of its parent's threads, whether it uses the parent's handle or a new one. */
static void test_fork(void) {
    const HitgridQuery query = {.points = {.count = MANY, .x = column(0, 0), .y = column(0, 1)}, .cutoff = 0.125};
    HitgridSearch *used, *freed, *fresh;
    HitgridPairs before, after;
    OK(hitgrid_search_new(2, &used));
    OK(hitgrid_search_new(2, &freed));
    OK(hitgrid_search_pairs(freed, &query, &before));
    OK(hitgrid_search_pairs(used, &query, &before));
    if (fork() == 0) {
        alarm(60); /* A hang then fails the test. */
        OK(hitgrid_search_new(2, &fresh));
        OK(hitgrid_search_pairs(fresh, &query, &after));
        assert(after.count == before.count);
        OK(hitgrid_search_pairs(used, &query, &after));
        assert(after.count == before.count);
        hitgrid_search_free(freed);
        hitgrid_search_free(used);
        hitgrid_search_free(fresh);
        _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
    hitgrid_search_free(freed);
    hitgrid_search_free(used);
}

/* With any argument it also forks. The child must leak its parent's pool, which a leak checker would report. */
int main(int count, char **arguments) {
    (void)arguments;
    uint32_t state = 1;
    for (size_t i = 0; i < MANY; i++) {
        for (size_t which = 0; which < 4; which++) {
            state = state * 1664525 + 1013904223;
            rows[i][which] = columns[which][i] = (which < 3 ? state >> 25 : 1 + (state >> 29)) / 16.0f;
        }
    }
    const char *strategies[] = {"auto", "grid", "quadtree", "rtree", "brute"};
    for (int is_double = 0; is_double < 2; is_double++) {
        test_search(2, is_double);
        test_search(3, is_double);
        for (size_t i = 0; i < 5; i++) test_detector(strategies[i], is_double);
    }
    test_threads();
    test_errors();
    if (count > 1) test_fork();
    assert(strchr(hitgrid_version(), '.'));
    return 0;
}
