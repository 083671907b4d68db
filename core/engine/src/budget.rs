use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use moku_base::input_error;

const MOST_SIMULATIONS: u32 = 1 << 30;
const MOST_TIME: Duration = Duration::from_secs(24 * 3600);

/// How much a player may think about one action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// Simulations, or an engine's nodes.
    Simulations(u32),
    /// Time on the wall clock.
    Time(Duration),
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let simulations = text.parse().ok().filter(|count| (1..=MOST_SIMULATIONS).contains(count));
        // `1M` is likelier a million than a minute.
        let time = humantime::parse_duration(&text.to_lowercase()).ok().filter(|_| !text.ends_with('M'));
        let time = time.filter(|time| (Duration::from_millis(1)..=MOST_TIME).contains(time));
        simulations.map(Self::Simulations).or(time.map(Self::Time)).ok_or_else(|| {
            input_error!(
                "`@{text}` is not a budget: give 1 to {MOST_SIMULATIONS} simulations, as in @400, or a time \
                 from 1ms to 24h, as in @100ms"
            )
        })
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simulations(count) => write!(f, "{count}"),
            Self::Time(time) => f.write_str(&humantime::format_duration(*time).to_string().replace(' ', "")),
        }
    }
}
