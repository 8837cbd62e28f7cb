//! The work-items' paths through a table, and their sum: the host's twin of `table.cl`.

use clcore::random;

use super::Order;

/// The items that read the same or neighbouring entries. No device runs more in lockstep.
pub const TEAM: u32 = 64;
/// The lookups in one round of the kernels' loop.
pub const READS: u32 = 16;
/// On a longer leg, teams catch up with one another and share their misses, so that a large table
/// seems to fit the first cache.
const ROUNDS_OF_A_TEAMS_LEG: u32 = 4;

/// One order through one table. The table is seen as rows of `lanes` entries, and a team reads a row
/// at a time. All visit the rows in the same cycle, in legs that each start at a random place.
pub struct Walk {
    pub team_bits: u32,
    pub lanes: u32,
    pub step: u32,
    /// How often the sum of a team's first item counts. Equal sums, an even number of them, would
    /// shift their top bits out of the total.
    pub first_weight: u32,
    pub seed: u32,
    /// A team's sum so far, at each place in the cycle and at its end. With these the host checks
    /// billions of lookups without repeating them.
    running_sums: Vec<u32>,
}

/// How far each item goes in one launch.
#[derive(Clone, Copy)]
pub struct Distance {
    pub legs: u32,
    /// Of each leg.
    pub rounds: u32,
}

impl Distance {
    pub fn lookups(self) -> u32 {
        self.legs * self.rounds * READS
    }
}

impl Walk {
    /// `entries` is a power of two, and entry `n` is `random::word(n, table_seed)`.
    pub fn new(order: Order, entries: u32, table_seed: u32) -> Self {
        let (team, lanes, first_weight) = match order {
            Order::Random => (1, 1, 1),
            Order::Neighbours => (TEAM, TEAM, 1),
            Order::Same => (TEAM, 1, 2),
        };
        let rows = entries / lanes;
        // An odd number of rows visits them all, and the golden section keeps visits far apart.
        let step = ((f64::from(rows) * 0.618_034) as u32 | 1) * lanes;
        let weight = team / lanes + first_weight - 1;
        let mut running_sums = vec![0u32; rows as usize + 1];
        for place in 0..rows as usize {
            let start = u64::from((place as u32).wrapping_mul(step) & (entries - 1));
            let row = (start..start + u64::from(lanes)).map(|n| random::word(n, table_seed));
            let of_team = row.fold(0, u32::wrapping_add).wrapping_mul(weight);
            running_sums[place + 1] = running_sums[place].wrapping_add(of_team);
        }
        let seed = random::fresh_seed();
        Self { team_bits: team.ilog2(), lanes, step, first_weight, seed, running_sums }
    }

    /// About `rounds` in all. Items that go alone need only one leg: each waits for the others of
    /// its warp, so none can catch up.
    pub fn distance(&self, rounds: u32) -> Distance {
        let of_leg = if self.team_bits == 0 { rounds } else { rounds.min(ROUNDS_OF_A_TEAMS_LEG) };
        Distance { legs: rounds / of_leg, rounds: of_leg }
    }

    /// What a launch adds to the total. Its `items` are whole teams.
    pub fn checksum(&self, items: u32, distance: Distance) -> u32 {
        let rows = self.running_sums.len() as u32 - 1;
        let (row_bits, of_cycle) = (rows.ilog2(), self.running_sums[rows as usize]);
        let sum_to = |place: u32| {
            let within_cycle = self.running_sums[(place & (rows - 1)) as usize];
            of_cycle.wrapping_mul(place >> row_bits).wrapping_add(within_cycle)
        };
        let of_leg = |leg: u32| {
            let start = random::word(leg.into(), self.seed) & (rows - 1);
            sum_to(start + distance.rounds * READS).wrapping_sub(sum_to(start))
        };
        (0..(items >> self.team_bits) * distance.legs).map(of_leg).fold(0, u32::wrapping_add)
    }
}
