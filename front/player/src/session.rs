//! The conversation with a manager. A command that fails is answered by `ERROR` and changes nothing.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use moku_games::{Game, Variant};

use crate::own_networks::{OwnNetworks, own_networks};
use crate::play::{
    Board, Clock, SoosyrvStep, Swap2Turn, Task, Thinker, balancing_line, check_own, choose_game, named_game,
};
use crate::protocol::{Command, Dialect, Inbox, Point, Request, Settings, Side, Stone, say};

/// Answers standard input until `END` or its end.
pub fn run() {
    // Piskvork reads standard error as replies.
    std::panic::set_hook(Box::new(|panic| say(format!("ERROR {panic}"))));
    let mut session = Session::new(Inbox::open());
    while let Some(request) = session.inbox.next() {
        if let Err(error) = session.answer(request) {
            say(format!("ERROR {error:#}"));
        }
    }
}

struct Session {
    inbox: Inbox,
    networks: OwnNetworks,
    /// Why the attached networks cannot be read.
    damage: Option<anyhow::Error>,
    settings: Settings,
    clock: Clock,
    board: Option<Board>,
    /// In place of the board, after `MOKUGAME`.
    any_game: Option<Game>,
    thinker: Option<Thinker>,
    /// The game for the present board and rule, once it has been worked out.
    variant: Option<Variant>,
    /// Each is said once, however often the manager changes games.
    notices_given: Vec<String>,
    /// Yixin-Board keeps these from game to game, and does not send them again.
    blocked: Vec<Point>,
}

impl Session {
    fn new(inbox: Inbox) -> Self {
        let (networks, damage) = match own_networks() {
            Ok(found) => (found, None),
            Err(error) => (Default::default(), Some(error)),
        };
        Self {
            inbox,
            networks,
            damage,
            settings: Settings::default(),
            clock: Clock::default(),
            board: None,
            any_game: None,
            thinker: None,
            variant: None,
            notices_given: Vec::new(),
            blocked: Vec::new(),
        }
    }

    fn answer(&mut self, Request { command, arrived }: Request) -> Result<()> {
        self.settings.is_yixin_board |= command.is_yixin_boards();
        match command {
            Command::Start(columns, rows, dialect) => self.start(columns, rows, dialect)?,
            Command::Restart => {
                self.start(self.board()?.columns, self.board()?.rows, self.settings.dialect)?
            }
            Command::Begin => {
                let is_empty = self.board()?.points().next().is_none();
                ensure!(is_empty, "the board is not empty; send RESTART first");
                self.make_move(self.board()?.with_stones([])?, None, arrived)?;
            }
            Command::Turn(point) => {
                let mut board = self.board()?.clone();
                board.place(point, Side::Opponent)?;
                self.make_move(board, None, arrived)?;
            }
            Command::Board(stones) => {
                self.make_move(self.board()?.with_stones(stones)?.for_own_move(), None, arrived)?
            }
            Command::BestMoves(lines) => {
                self.make_move(self.board()?.seen_by_mover(), Some(lines), arrived)?
            }
            Command::SetBoard(stones) => self.board = Some(self.board()?.with_stones(stones)?),
            Command::Takeback(point) => {
                self.board_mut()?.take_back(point)?;
                say("OK");
            }
            Command::Play(point) => {
                self.board_mut()?.place(point, Side::Own)?;
                say(point);
            }
            Command::Swap2Board(points) => self.swap2_board(points, arrived)?,
            Command::Swap2Step(step) => self.swap2_step(step, arrived)?,
            Command::SoosyrvStep(step, offers, points) => {
                let step = SoosyrvStep::new(&self.load()?, self.settings.dialect, step, offers, &points)?;
                let lines =
                    self.timed(&step.game().clone(), arrived, |thinker, task| step.play(thinker, task))?;
                lines.iter().for_each(|line| say(format!("MESSAGE SOOSORV {line}")));
            }
            Command::Balance(count, evaluation) => self.balance(count, evaluation, arrived)?,
            Command::Block(points) => {
                self.blocked.retain(|point| !points.contains(point));
                self.blocked.extend(points);
            }
            Command::Unblock(points) => self.blocked.retain(|point| !points.contains(point)),
            Command::UnblockAll => self.blocked.clear(),
            Command::AnyGame(opening, name) => self.start_any_game(&opening, &name)?,
            Command::AnyTurn(moves) => self.play_any_turn(&moves, arrived)?,
            Command::Info(key, value) => {
                self.settings.set(&key, &value);
                if key == "rule" {
                    self.variant = None;
                    self.load_if_idle();
                }
            }
            Command::About => say(concat!(r#"name="Moku", version=""#, env!("CARGO_PKG_VERSION"), '"')),
            Command::Forget => self.thinker.iter_mut().for_each(Thinker::forget),
            Command::ShowForbidden => self.show_forbidden()?,
            Command::ShowLimits => {
                say(format!("MESSAGE INFO MAX_THREAD_NUM {}", Settings::most_threads()));
                // The logarithm of kilobytes: 16 GB.
                say("MESSAGE INFO MAX_HASH_SIZE 24");
            }
            // The inbox has acted on these.
            Command::Stop | Command::End => {}
            Command::Unknown(word) => say(format!("UNKNOWN command {word}")),
            Command::Malformed(fault) => bail!(fault),
        }
        Ok(())
    }

    fn board(&self) -> Result<&Board> {
        self.board.as_ref().context("there is no board yet; send START first")
    }

    fn board_mut(&mut self) -> Result<&mut Board> {
        self.board.as_mut().context("there is no board yet; send START first")
    }

    fn start(&mut self, columns: usize, rows: usize, dialect: Dialect) -> Result<()> {
        // The rule usually follows, so the size need only suit some rule.
        self.check_game(&choose_game(&self.networks.library, None, columns, rows)?)?;
        self.settings.dialect = dialect;
        (self.board, self.any_game, self.variant) = (Some(Board::new(columns, rows, dialect)), None, None);
        self.clock.new_game();
        // A manager that waits for `OK` is not yet timing a move.
        self.load_if_idle();
        say("OK");
        Ok(())
    }

    /// Loads the network ahead of time. Waiting commands may yet change the game, so they come first.
    fn load_if_idle(&mut self) {
        if self.inbox.is_empty() {
            // Any fault is reported when a move is asked for.
            let _ = self.load();
        }
    }

    /// Makes the engine fit the board and the rule, and returns its game.
    fn load(&mut self) -> Result<Variant> {
        if let Some(variant) = &self.variant {
            return Ok(variant.clone());
        }
        let board = self.board()?;
        let variant = choose_game(&self.networks.library, self.settings.rule()?, board.columns, board.rows)?;
        let variant = self.load_thinker(&variant)?.variant().clone();
        Ok(self.variant.insert(variant).clone())
    }

    fn check_game(&self, variant: &Variant) -> Result<()> {
        if let Some(error) = &self.damage {
            bail!("cannot read the attached networks, so export the player again: {error:#}");
        }
        if self.networks.is_exported { check_own(&self.networks.library, variant) } else { Ok(()) }
    }

    fn load_thinker(&mut self, variant: &Variant) -> Result<&Thinker> {
        self.check_game(variant)?;
        // The old engine goes first, so that the two never take memory together.
        let thinker = match self.thinker.take().filter(|thinker| thinker.variant().has_rules_of(variant)) {
            Some(thinker) => thinker,
            None => Thinker::new(&self.networks, variant)?,
        };
        Ok(self.thinker.insert(thinker))
    }

    fn start_any_game(&mut self, opening: &str, name: &str) -> Result<()> {
        let variant = named_game(&self.networks.library, opening, name)?;
        self.variant = None;
        self.load_thinker(&variant)?;
        (self.board, self.any_game) = (None, Some(Game::new(&variant)));
        self.clock.new_game();
        say("OK");
        Ok(())
    }

    fn play_any_turn(&mut self, moves: &str, arrived: Instant) -> Result<()> {
        let mut game = self.any_game.clone().context("there is no such game yet; send MOKUGAME first")?;
        game.variant().parse_moves(moves)?.into_iter().try_for_each(|action| game.try_play(action))?;
        ensure!(game.outcome().is_none(), "the game is over");
        let (before, mut turn) = (game.clone(), Vec::new());
        self.timed(&before, arrived, |thinker, task| {
            while game.outcome().is_none() && game.plies() == before.plies() {
                // How many actions a turn will take is not known, so each has half of what is left.
                let action = thinker.think(&game, Task { time: task.time.part(2), ..task });
                game.play_unchecked(action);
                turn.push(action);
            }
        })?;
        self.any_game = Some(game);
        say(format!("MOKUTURN {}", before.format_turns(&turn)));
        Ok(())
    }

    /// Lets `work` use the engine in the time of one reply to `game`.
    fn timed<T>(
        &mut self,
        game: &Game,
        arrived: Instant,
        work: impl FnOnce(&mut Thinker, Task) -> T,
    ) -> Result<T> {
        let thinker = self.thinker.as_mut().context("no game is loaded")?;
        if let Some(fault) = self.settings.take_fault() {
            say(format!("ERROR {fault}"));
        }
        if let Some(notice) = thinker.take_notice().filter(|notice| !self.notices_given.contains(notice)) {
            say(format!("MESSAGE {notice}"));
            self.notices_given.push(notice);
        }
        let time = self.clock.start_turn(&mut self.settings, thinker.time_settings(), game, arrived);
        let (settings, inbox, blocked) = (&self.settings, &self.inbox, &self.blocked);
        let result = work(
            thinker,
            Task { settings, inbox, time, lines: 1, uses_book: !settings.is_book_shut, blocked },
        );
        self.clock.end_turn(&self.settings, arrived);
        if self.inbox.is_dismissed() {
            std::process::exit(0);
        }
        Ok(result)
    }

    /// `lines` are the best moves to show, if the manager has asked for analysis.
    fn make_move(&mut self, mut board: Board, lines: Option<usize>, arrived: Instant) -> Result<()> {
        let variant = self.load()?;
        let mut game = board.game(&variant)?;
        ensure!(game.outcome().is_none(), "the board is full");
        let (allowed, action) = self.timed(&game, arrived, |thinker, task| {
            let task = lines.map_or(task, |lines| Task { lines, uses_book: false, ..task });
            (task.time.usual_time().or(task.time.remaining()), thinker.think(&game, task))
        })?;
        // The protocol has no pass, so Black with only forbidden points plays one of them.
        let point_of = |action| board.dialect.point(&variant, action);
        let point = point_of(action).or_else(|| point_of(*game.forbidden().first()?));
        let point = point.context("there is no move")?;
        board.place(point, Side::Own)?;
        self.board = Some(board);
        say(point);

        game.play_unchecked(action);
        let may_ponder = self.settings.pondering && game.outcome().is_none() && self.inbox.is_empty();
        if let Some(thinker) = self.thinker.as_mut().filter(|_| may_ponder) {
            thinker.ponder(&game, &self.settings, &self.inbox, allowed);
        }
        Ok(())
    }

    fn balance(&mut self, count: usize, evaluation: i32, arrived: Instant) -> Result<()> {
        let (variant, mut board) = (self.load()?, self.board()?.seen_by_mover());
        let game = board.game(&variant)?;
        ensure!(game.outcome().is_none(), "the board is full");
        let line = self
            .timed(&game, arrived, |thinker, task| balancing_line(thinker, &game, task, count, evaluation))?;
        let line = line.context("every move ends the game or is blocked")?;
        let points: Vec<_> =
            line.into_iter().filter_map(|action| board.dialect.point(&variant, action)).collect();
        points
            .iter()
            .zip([Side::Own, Side::Opponent])
            .try_for_each(|(&point, side)| board.place(point, side))?;
        self.board = Some(board);
        say(points.iter().map(Point::to_string).collect::<Vec<_>>().join(" "));
        Ok(())
    }

    /// Plays the player's part after `points`, and leaves the result on the board.
    fn swap2_turn(&mut self, points: Vec<Point>, first_move: bool, arrived: Instant) -> Result<Swap2Turn> {
        // Checked here for errors in the manager's own notation.
        self.board()?
            .with_stones(points.iter().map(|&point| Stone { point: Some(point), side: Side::Own }))?;
        let mut turn = Swap2Turn::after(&self.load()?, self.settings.dialect, points)?;
        self.timed(&turn.game().clone(), arrived, |thinker, task| turn.play(thinker, task, first_move))?;
        self.board = Some(self.board()?.with_stones(turn.stones())?);
        Ok(turn)
    }

    fn swap2_board(&mut self, points: Vec<Point>, arrived: Instant) -> Result<()> {
        let turn = self.swap2_turn(points, true, arrived)?;
        let placed: Vec<_> = turn.placed().iter().map(Point::to_string).collect();
        say(if turn.took_black() { "SWAP".into() } else { placed.join(" ") });
        Ok(())
    }

    fn swap2_step(&mut self, step: usize, arrived: Instant) -> Result<()> {
        let points: Vec<_> = if step == 1 { Vec::new() } else { self.board()?.points().collect() };
        let given = [0, 3, 5][step - 1];
        ensure!(points.len() == given, "step {step} of Swap2 follows {given} stones; send them by yxboard");
        let turn = self.swap2_turn(points, false, arrived)?;
        for (Point { x, y }, number) in turn.placed().iter().zip(given + 1..) {
            say(format!("MESSAGE SWAP2 MOVE{number} {x} {y}"));
        }
        if turn.placed().is_empty() {
            say(format!("MESSAGE SWAP2 SWAP{} {}", step - 1, if turn.took_black() { "YES" } else { "NO" }));
        }
        Ok(())
    }

    fn show_forbidden(&mut self) -> Result<()> {
        let variant = self.load()?;
        let cells = self.board()?.game(&variant)?.forbidden();
        let points = cells.into_iter().filter_map(|cell| self.settings.dialect.point(&variant, cell));
        say(format!("FORBID {}.", points.map(|Point { x, y }| format!("{x:02}{y:02}")).collect::<String>()));
        Ok(())
    }
}
