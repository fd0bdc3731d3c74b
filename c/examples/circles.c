#include <hitgrid.h>
#include <stdio.h>

typedef struct {
    float x, y, radius;
    const char *name;
} Ball;

int main(void) {
    Ball balls[] = {{0, 0, 1, "red"}, {1.5f, 0, 1, "green"}, {9, 0, 1, "blue"}};
    HitgridBodies bodies = {
        .count = 3,
        .x = hitgrid_floats(&balls[0].x, sizeof(Ball)),
        .y = hitgrid_floats(&balls[0].y, sizeof(Ball)),
        .radii = hitgrid_floats(&balls[0].radius, sizeof(Ball)),
    };
    HitgridDetector *detector;
    HitgridContacts contacts;
    if (hitgrid_detector_new("auto", &detector) || hitgrid_detector_contacts(detector, &bodies, &contacts)) {
        fprintf(stderr, "%s\n", hitgrid_last_error());
        hitgrid_detector_free(detector);
        return 1;
    }
    for (size_t i = 0; i < contacts.count; i++) {
        HitgridContact2f contact = contacts.float2[i];
        printf("%s and %s overlap by %g\n", balls[contact.a].name, balls[contact.b].name, contact.depth);
    }
    hitgrid_detector_free(detector);
    return 0;
}
