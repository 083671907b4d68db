//! The local web page for play, analysis and watching a run. `docs/browser.md` lists its routes and limits.
//!
//! The page holds the game, and names its rules and moves in every request, so the server keeps only caches and
//! the searches. No request waits for a search: a browser has six connections to a server for all of its tabs.
//! The crate never links libtorch.

mod analysis;
mod assets;
mod cache;
mod curves;
mod guard;
mod guide;
mod parameters;
mod players;
mod position;
mod records;
mod reply;
mod reports;
mod routes;
mod rules;
mod run;
mod searches;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use moku_base::input_error;
use moku_games::Variant;

use cache::Cache;
use players::Players;
use run::Directory;
use searches::Searches;

const USUAL_PORT: u16 = 8055;
/// For all work but searches.
const REQUEST_THREADS: usize = 4;

/// What to serve, and where.
pub struct Options {
    /// An address or a name of this machine.
    pub host: String,
    /// By default the usual one, or any if that is taken.
    pub port: Option<u16>,
    /// The game that the page starts with.
    pub game: Option<Variant>,
    /// A run, or a directory with balance reports.
    pub directory: Option<PathBuf>,
    /// Shared by all searches.
    pub threads: usize,
    /// Where networks play.
    pub hardware: Box<dyn moku_infer::Hardware>,
    /// For the searches.
    pub seed: u64,
}

/// A server that listens, and has yet to answer.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

/// What all requests share.
struct App {
    host: String,
    first_game: Option<Variant>,
    directory: Option<Directory>,
    /// By their text, since every request names one.
    variants: Cache<Variant>,
    players: Players,
    searches: Searches,
}

/// A panic ends one request, and what it leaves in a cache or a table is still usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// Checks the options and claims the port.
    pub fn bind(options: Options) -> Result<Self> {
        let Options { host, port, game, directory, threads, hardware, seed } = options;
        let directory = directory.map(Directory::open).transpose()?;
        let listen = |port| TcpListener::bind((host.trim_matches(['[', ']']), port));
        let listener = match listen(port.unwrap_or(USUAL_PORT)) {
            Err(error) if port.is_none() && error.kind() == ErrorKind::AddrInUse => listen(0),
            result => result,
        };
        let listener = listener.map_err(|error| {
            let port = port.unwrap_or(USUAL_PORT);
            input_error!("cannot listen on {host}, port {port}: {error}; give another --port or --host")
        })?;
        let app = App {
            host,
            first_game: game,
            players: Players::new(directory.as_ref().map(|directory| directory.path.clone()), hardware),
            directory,
            variants: Cache::new(24),
            searches: Searches::start(threads, seed)?,
        };
        Ok(Self { address: listener.local_addr()?, listener, app: Arc::new(app) })
    }

    /// The address of the page on this machine.
    pub fn url(&self) -> String {
        let ip = Some(self.address.ip()).filter(|ip| !ip.is_unspecified());
        format!("http://{}/", SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), self.address.port()))
    }

    /// What to tell the user if other machines can reach the server.
    pub fn warning(&self) -> Option<String> {
        warning_for(self.address.ip())
    }

    /// Answers requests until the program ends.
    pub fn run(self) -> Result<()> {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().max_blocking_threads(REQUEST_THREADS).build()?;
        self.listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            Ok(axum::serve(listener, routes::all(self.app)).await?)
        })
    }
}

fn warning_for(ip: IpAddr) -> Option<String> {
    (!ip.is_loopback()).then(|| {
        format!(
            "{ip} is not a loopback address, and there is no password: whoever can reach it can see the run and use \
             this machine's processors. An SSH tunnel to the default address is safer"
        )
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_loopback_goes_without_a_warning() {
        for (ip, warns) in [("127.0.0.1", false), ("::1", false), ("0.0.0.0", true), ("192.0.2.1", true)] {
            assert_eq!(super::warning_for(ip.parse().unwrap()).is_some(), warns, "{ip}");
        }
    }
}
