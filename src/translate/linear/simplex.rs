//! A dual simplex method for bounded variables, which starts each solve from the last one's basis.
//!
//! It minimises `cost · x` where each row has `a · x + slack = limit` and `slack >= 0`. Nothing that
//! it says is trusted, so rounding errors cost only time. The inverse of the basis is dense, rows
//! leave by steepest edge, and the ratio test flips bounds.

const FEASIBLE: f64 = 1e-7;
const LEAST_PIVOT: f64 = 1e-7;
/// A smaller entry of the inverse is taken for a rounding error.
const NEGLIGIBLE: f64 = 1e-11;

/// A column, or the slack of a row.
#[derive(Clone, Default)]
struct Variable {
    /// Its rows and coefficients.
    entries: Vec<(usize, f64)>,
    bounds: [f64; 2],
    value: f64,
    reduced_cost: f64,
    is_basic: bool,
}

struct Row {
    /// Its variables and coefficients, with the slack last.
    entries: Vec<(usize, f64)>,
    limit: f64,
}

/// A basic variable, and its row of the inverse with that row's squared length.
struct Basic {
    variable: usize,
    inverse: Vec<f64>,
    norm: f64,
}

pub(super) enum Step {
    Pivoted,
    Optimal,
    /// The rows cannot all hold, as their sum with these multipliers shows.
    Infeasible(Vec<f64>),
}

#[derive(Default)]
pub(super) struct Simplex {
    variables: Vec<Variable>,
    rows: Vec<Row>,
    basis: Vec<Basic>,
    /// Arithmetic done since this was last taken.
    pub(super) work: usize,
}

impl Simplex {
    pub(super) fn new(costs: impl IntoIterator<Item = f64>) -> Self {
        let variables = costs.into_iter().map(|reduced_cost| Variable { reduced_cost, ..Variable::default() });
        Self { variables: variables.collect(), ..Self::default() }
    }

    pub(super) fn value(&self, column: usize) -> f64 {
        self.variables[column].value
    }

    /// For each row, what a unit more of its limit would save.
    pub(super) fn duals(&self) -> Vec<f64> {
        let slacks = &self.variables[self.variables.len() - self.rows.len()..];
        slacks.iter().map(|slack| slack.reduced_cost).collect()
    }

    /// Adds `entries · x <= limit`.
    pub(super) fn add_row(&mut self, mut entries: Vec<(usize, f64)>, limit: f64) {
        let (row, slack) = (self.rows.len(), self.variables.len());
        let value = limit - entries.iter().map(|&(column, factor)| factor * self.value(column)).sum::<f64>();
        self.variables.push(Variable { bounds: [0., f64::INFINITY], value, is_basic: true, ..Variable::default() });
        entries.push((slack, 1.));
        entries.iter().for_each(|&(variable, factor)| self.variables[variable].entries.push((row, factor)));
        let mut inverse = vec![0.; row];
        for basic in &mut self.basis {
            if let Some(&(_, factor)) = self.variables[basic.variable].entries.last().filter(|entry| entry.0 == row) {
                subtract(&mut inverse, factor, &basic.inverse);
                self.work += row;
            }
            basic.inverse.push(0.);
        }
        inverse.push(1.);
        self.basis.push(Basic { variable: slack, norm: squared_length(&inverse), inverse });
        self.rows.push(Row { entries, limit });
    }

    pub(super) fn set_limit(&mut self, row: usize, limit: f64) {
        self.rows[row].limit = limit;
    }

    /// Gives the first columns these bounds, and works out the values of the present basis afresh.
    pub(super) fn set_bounds(&mut self, bounds: impl IntoIterator<Item = [f64; 2]>) {
        let mut rest: Vec<f64> = self.rows.iter().map(|row| row.limit).collect();
        for (variable, bounds) in self.variables.iter_mut().zip(bounds) {
            variable.bounds = bounds;
            if !variable.is_basic {
                let is_indifferent = variable.reduced_cost.abs() < NEGLIGIBLE;
                let at_upper = if is_indifferent { variable.value > bounds[0] } else { variable.reduced_cost < 0. };
                variable.value = bounds[usize::from(at_upper)];
                if variable.value != 0. {
                    variable.entries.iter().for_each(|&(row, factor)| rest[row] -= factor * variable.value);
                }
            }
        }
        for basic in &self.basis {
            self.variables[basic.variable].value = dot(&basic.inverse, &rest);
        }
        self.work += self.rows.len().pow(2) / 2 + 8 * self.variables.len();
    }

    pub(super) fn step(&mut self) -> Step {
        let Some((position, excess)) = self.leaving() else { return Step::Optimal };
        let (sign, pivot_row) = (excess.signum(), self.basis[position].inverse.clone());
        let mut rates = vec![0.; self.variables.len()];
        for (row, &weight) in self.rows.iter().zip(&pivot_row).filter(|(_, weight)| weight.abs() > NEGLIGIBLE) {
            row.entries.iter().for_each(|&(variable, factor)| rates[variable] += sign * weight * factor);
            self.work += 2 * row.entries.len();
        }
        let Some((entering, flipped)) = self.entering(&rates, excess.abs()) else {
            return Step::Infeasible(pivot_row.iter().map(|weight| -sign * weight).collect());
        };
        self.flip(&flipped);

        let dual_step = (self.variables[entering].reduced_cost / rates[entering]).max(0.);
        for (variable, rate) in self.variables.iter_mut().zip(&rates).filter(|(variable, _)| !variable.is_basic) {
            variable.reduced_cost -= dual_step * rate;
        }
        let leaving = &mut self.variables[self.basis[position].variable];
        let (bound, pivot) = (leaving.bounds[usize::from(sign > 0.)], sign * rates[entering]);
        let distance = (leaving.value - bound) / pivot;
        (leaving.value, leaving.reduced_cost, leaving.is_basic) = (bound, -sign * dual_step, false);
        let pivot_row: Vec<f64> = pivot_row.iter().map(|weight| weight / pivot).collect();
        for (_, basic) in self.basis.iter_mut().enumerate().filter(|(other, _)| *other != position) {
            let rate: f64 =
                self.variables[entering].entries.iter().map(|&(row, factor)| factor * basic.inverse[row]).sum();
            if rate.abs() > NEGLIGIBLE {
                self.variables[basic.variable].value -= rate * distance;
                subtract(&mut basic.inverse, rate, &pivot_row);
                basic.norm = squared_length(&basic.inverse);
                self.work += pivot_row.len();
            }
        }
        self.basis[position] = Basic { variable: entering, norm: squared_length(&pivot_row), inverse: pivot_row };
        let entered = &mut self.variables[entering];
        (entered.value, entered.reduced_cost, entered.is_basic) = (entered.value + distance, 0., true);
        self.work += 8 * self.variables.len();
        Step::Pivoted
    }

    /// The position of the basic variable that is furthest out of bounds, and by how much.
    fn leaving(&self) -> Option<(usize, f64)> {
        let excesses = self.basis.iter().enumerate().map(|(position, basic)| {
            let Variable { value, bounds: [lower, upper], .. } = self.variables[basic.variable];
            (position, value - value.max(lower).min(upper))
        });
        let steepness = |&(position, excess): &(usize, f64)| excess * excess / self.basis[position].norm;
        excesses.filter(|(_, excess)| excess.abs() > FEASIBLE).max_by(|a, b| steepness(a).total_cmp(&steepness(b)))
    }

    /// The cheapest variables that can make up for `excess`: one to enter, after others cross their whole range.
    fn entering(&mut self, rates: &[f64], mut excess: f64) -> Option<(usize, Vec<usize>)> {
        let helpful = self.variables.iter().zip(rates).enumerate().filter(|(_, (variable, rate))| {
            let room =
                if **rate > 0. { variable.bounds[1] - variable.value } else { variable.value - variable.bounds[0] };
            rate.abs() > LEAST_PIVOT && !variable.is_basic && room > 0.
        });
        // Floats that are not negative are ordered as their bits are. Near ties go to the larger pivot.
        let price = |variable: &Variable, rate: f64| (variable.reduced_cost / rate).max(0.) + NEGLIGIBLE / rate.abs();
        let mut offers: std::collections::BinaryHeap<_> = helpful
            .map(|(index, (variable, &rate))| std::cmp::Reverse((price(variable, rate).to_bits(), index)))
            .collect();
        self.work += 16 * offers.len();
        let mut flipped = Vec::new();
        loop {
            let (_, index) = offers.pop()?.0;
            let [lower, upper] = self.variables[index].bounds;
            excess -= rates[index].abs() * (upper - lower);
            if excess <= FEASIBLE {
                return Some((index, flipped));
            }
            flipped.push(index);
        }
    }

    /// Moves variables that are not basic to their other bounds.
    fn flip(&mut self, flipped: &[usize]) {
        let mut change = vec![0.; self.rows.len()];
        for &index in flipped {
            let Variable { entries, bounds: [lower, upper], value, .. } = &mut self.variables[index];
            let other = if *value > *lower { *lower } else { *upper };
            entries.iter().for_each(|&(row, factor)| change[row] += factor * (other - *value));
            *value = other;
        }
        let changed: Vec<_> = change.into_iter().enumerate().filter(|&(_, amount)| amount != 0.).collect();
        for basic in &self.basis {
            self.variables[basic.variable].value -=
                changed.iter().map(|&(row, amount)| amount * basic.inverse[row]).sum::<f64>();
        }
        self.work += changed.len() * self.basis.len();
    }
}

fn subtract(from: &mut [f64], factor: f64, other: &[f64]) {
    from.iter_mut().zip(other).for_each(|(entry, other)| *entry -= factor * other);
}

/// Summed in four lanes, so that it vectorises.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let lanes = left.iter().zip(right).fold([0.; 4], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    lanes.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

fn squared_length(vector: &[f64]) -> f64 {
    dot(vector, vector)
}
