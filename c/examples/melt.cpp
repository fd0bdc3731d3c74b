// A Lennard-Jones crystal melts, by the velocity Verlet method. It checks that energy is conserved.
//
//     melt [CELLS_ACROSS] [STEPS]

#include <hitgrid.h>

#include <array>
#include <cmath>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr double density = 0.8442, temperature = 1.44, cutoff = 2.5, skin = 0.3, time_step = 0.005;
constexpr double most_drift = 0.002; // For each atom.

using Vector = std::array<double, 3>;

struct Atom {
    Vector position{}, velocity{}, force{};
};

void check(HitgridStatus status) {
    if (status != HITGRID_STATUS_OK) throw std::runtime_error(hitgrid_last_error());
}

// A face-centered cubic lattice with random velocities.
std::vector<Atom> crystal(int across, double edge) {
    const Vector basis[] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    std::mt19937 random(1);
    std::normal_distribution<double> speed(0, std::sqrt(temperature));
    std::vector<Atom> atoms(4 * across * across * across);
    for (size_t i = 0; i < atoms.size(); i++) {
        for (size_t axis = 0, cell = i / 4; axis < 3; axis++, cell /= across) {
            atoms[i].position[axis] = (cell % across + basis[i % 4][axis]) * edge;
            atoms[i].velocity[axis] = speed(random);
        }
    }
    return atoms;
}

// Sets the forces, and returns the potential energy.
double find_forces(HitgridSearch *search, std::vector<Atom> &atoms) {
    HitgridQuery query{};
    query.points.count = atoms.size();
    query.points.x = hitgrid_doubles(&atoms[0].position[0], sizeof(Atom));
    query.points.y = hitgrid_doubles(&atoms[0].position[1], sizeof(Atom));
    query.points.z = hitgrid_doubles(&atoms[0].position[2], sizeof(Atom));
    query.cutoff = cutoff;
    HitgridOffsets pairs;
    check(hitgrid_search_offsets(search, &query, &pairs));

    const double energy_at_cutoff = 4 * (std::pow(cutoff, -12) - std::pow(cutoff, -6));
    double energy = 0;
    for (Atom &atom : atoms) atom.force = {};
    for (size_t i = 0; i < pairs.count; i++) {
        const HitgridOffset3d &pair = pairs.double3[i];
        const double inverse_square = 1 / (pair.distance * pair.distance);
        const double sixth = inverse_square * inverse_square * inverse_square;
        const double pull = 24 * sixth * (1 - 2 * sixth) * inverse_square;
        for (size_t axis = 0; axis < 3; axis++) {
            atoms[pair.a].force[axis] += pull * pair.offset[axis];
            atoms[pair.b].force[axis] -= pull * pair.offset[axis];
        }
        energy += 4 * sixth * (sixth - 1) - energy_at_cutoff;
    }
    return energy;
}

// Changes the velocities by a time's worth of force, and returns the kinetic energy.
double kick(std::vector<Atom> &atoms, double time) {
    double energy = 0;
    for (Atom &atom : atoms) {
        for (size_t axis = 0; axis < 3; axis++) {
            atom.velocity[axis] += atom.force[axis] * time;
            energy += atom.velocity[axis] * atom.velocity[axis] / 2;
        }
    }
    return energy;
}

void simulate(int across, int steps) {
    if (across < 1 || across > 500) throw std::invalid_argument("expected 1 to 500 cells across");
    const double edge = std::cbrt(4 / density);
    const Vector periods = {across * edge, across * edge, across * edge};
    std::vector<Atom> atoms = crystal(across, edge);

    HitgridSearch *search;
    check(hitgrid_search_new(3, &search));
    const std::unique_ptr<HitgridSearch, decltype(&hitgrid_search_free)> owner(search, hitgrid_search_free);
    check(hitgrid_search_set_periods(search, periods.data()));
    check(hitgrid_search_set_skin(search, skin));

    const double first_potential = find_forces(search, atoms);
    const double first = (first_potential + kick(atoms, 0)) / atoms.size();
    double last = first;
    for (int step = 0; step < steps; step++) {
        kick(atoms, time_step / 2);
        // Atoms may drift out of the box: the search wraps them.
        for (Atom &atom : atoms) {
            for (size_t axis = 0; axis < 3; axis++) atom.position[axis] += atom.velocity[axis] * time_step;
        }
        const double potential = find_forces(search, atoms);
        last = (potential + kick(atoms, time_step / 2)) / atoms.size();
        hitgrid_mark_frame();
    }
    std::cout << atoms.size() << " atoms, " << steps << " steps: the energy of each went from " << first << " to "
              << last << "\n";
    if (!(std::abs(last - first) < most_drift)) throw std::runtime_error("the energy drifted");
}

} // namespace

int main(int count, char **arguments) {
    try {
        simulate(count > 1 ? std::stoi(arguments[1]) : 20, count > 2 ? std::stoi(arguments[2]) : 200);
    } catch (const std::exception &error) {
        std::cerr << "melt: " << error.what() << "\n";
        return 1;
    }
}
