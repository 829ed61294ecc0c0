// pagmo_peer ALGORITHM PROBLEM VARIABLES POPULATION GENERATIONS SEED
// Prints the seconds and evaluations after the first population, then each member's objectives.
#include <chrono>
#include <cstdio>
#include <string>

#include <pagmo/algorithms/de1220.hpp>
#include <pagmo/algorithms/nsga2.hpp>
#include <pagmo/algorithms/pso.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problems/dtlz.hpp>
#include <pagmo/problems/rastrigin.hpp>
#include <pagmo/problems/zdt.hpp>

using namespace pagmo;

static problem problem_of(const std::string &name, unsigned variables) {
    if (name == "rastrigin")
        return problem{rastrigin{variables}};
    if (name == "dtlz2")
        return problem{dtlz{2, variables, 3}};
    return problem{zdt{name == "zdt1" ? 1U : 4U, variables}};
}

static population evolve(const std::string &name, const population &first, unsigned generations,
                         unsigned seed) {
    double variables = first.get_problem().get_nx();
    if (name == "pso")
        return pso{generations, 0.7298, 2.05, 2.05, 0.5, 5, 2, 4, false, seed}.evolve(first);
    if (name == "de") // without the tolerances that would end it early
        return de1220{generations, de1220_statics<void>::allowed_variants, 1, 0, 0, false, seed}
            .evolve(first);
    return nsga2{generations, 0.9, 15, 1 / variables, 20, seed}.evolve(first);
}

int main(int count, char **arguments) {
    if (count != 7)
        return 2;
    unsigned size = std::stoi(arguments[4]), seed = std::stoi(arguments[6]);
    population first{problem_of(arguments[2], std::stoi(arguments[3])), size, seed};
    auto started = std::chrono::steady_clock::now();
    population last = evolve(arguments[1], first, std::stoi(arguments[5]), seed);
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    std::printf("%.9f %llu\n", seconds.count(), last.get_problem().get_fevals() - size);
    for (const vector_double &values : last.get_f()) {
        for (double value : values)
            std::printf("%.17g ", value);
        std::printf("\n");
    }
}
