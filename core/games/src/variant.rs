use std::any::Any;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use moku_base::{input_error, require, unknown};

use crate::board::Board;
use crate::file::{self, Entry, Node, Settings, Value};
use crate::protocol::{Protocol, Who, protocols};
use crate::stones::{Goal, Restriction};
use crate::{Action, catalogue, parts, stones};

/// A validated set of rules. Cloning one is cheap.
///
/// It parses from a catalogue id with optional parameters, such as
/// `mnk:m=4,n=3,k=3`. It prints in a canonical form of the same, which leaves defaults out. Variants with the same
/// rules are equal, whatever they are called.
#[derive(Clone)]
pub struct Variant(Arc<Resolved>);

#[derive(Clone)]
struct Resolved {
    entry: Arc<Entry>,
    settings: Settings,
    /// Whether a winning and a losing goal at once are a draw by default, as in what release 0.1.0 stored.
    has_former_default: bool,
    /// The ending with its `both` written out, if the file leaves that to a default which matters.
    full_ending: Option<Node>,
    parts: Arc<parts::Rules>,
    /// The same rules in the bitboard engine, which plays them if it can.
    bitboard: Option<Arc<stones::Rules>>,
    derived: Arc<OnceLock<Box<dyn Any + Send + Sync>>>,
    opening: &'static Protocol,
}

impl FromStr for Variant {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_argument(text, |path| Err(input_error!("{path}: only a built-in game can be named here")))
    }
}

impl Variant {
    /// The size limit of a variant file.
    pub const MOST_FILE_BYTES: u64 = 1 << 20;

    /// What `--game` names: a game of the catalogue, or a `.toml` file whose text `read` gives for its path. Either
    /// may be followed by parameters. `read` is also asked for any files that it extends.
    pub fn from_argument(text: &str, read: impl Fn(&str) -> Result<String>) -> Result<Self> {
        let (text, lower) = (text.trim(), text.trim().to_ascii_lowercase() + ":");
        let Some(end) = lower.rfind(".toml:").map(|start| start + ".toml".len()) else {
            return Self::from_catalogue(text);
        };
        let (path, parameters) = (&text[..end], text[end..].trim_start_matches(':'));
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        Self::with_parameters(Entry::parse(path, &stem, &read(path)?, Some(&read))?.into(), parameters)
    }

    /// Reads the text of a variant file.
    pub fn from_toml(text: &str) -> Result<Self> {
        require!(text.len() as u64 <= Self::MOST_FILE_BYTES, "the variant is larger than the limit of 1 MiB");
        Self::with_parameters(Entry::parse("the variant", "variant", text, None)?.into(), "")
    }

    /// What stored files keep of a variant: its id and parameters, or for a user's own its whole text.
    pub fn to_stored(&self) -> String {
        let Resolved { entry, settings, has_former_default, full_ending, .. } = &*self.0;
        // The text that release 0.1.0 stored names the files of a study, so it is written back as it was.
        let ending = full_ending.as_ref().filter(|_| !has_former_default);
        if entry.is_built_in { self.to_string() } else { entry.standalone(settings, ending, &[]) }
    }

    /// Reads [`Self::to_stored`] back. It never opens a file.
    pub fn from_stored(text: &str) -> Result<Self> {
        let variant = if text.contains('\n') { Self::from_toml(text) } else { Self::from_catalogue(text) }?;
        Ok(variant.former().filter(|former| former.to_stored().lines().eq(text.lines())).unwrap_or(variant))
    }

    /// The same file as release 0.1.0 played it, if that differs: a move that met both a winning and a losing goal
    /// was a draw. What that release stored goes on under its rule.
    pub fn former(&self) -> Option<Self> {
        self.0.full_ending.as_ref().filter(|_| !self.0.has_former_default)?;
        Self::resolve(self.0.settings.clone(), self.0.entry.clone(), true).ok()
    }

    /// Whether work that was begun under `stored` goes on when the user names this variant.
    pub fn continues(&self, stored: &Self) -> bool {
        self == stored || stored.0.has_former_default && self.former().as_ref() == Some(stored)
    }

    /// A variant file for this game, to start one's own from. It needs no other file.
    pub fn to_toml(&self) -> String {
        let Resolved { entry, settings, has_former_default, full_ending, .. } = &*self.0;
        match full_ending.as_ref().filter(|_| *has_former_default) {
            None if settings.changed(entry).is_empty() && !entry.extends_a_file => entry.text.clone(),
            ending if self.summary().is_some() => entry.standalone(settings, ending, &[]),
            ending => entry.standalone(settings, ending, &["rules"]),
        }
    }

    fn from_catalogue(text: &str) -> Result<Self> {
        let (id, parameters) = text.split_once(':').unwrap_or((text, ""));
        let entry = catalogue::find(&id.trim().to_lowercase()).ok_or_else(|| {
            input_error!(
                "{} `moku games` lists the ids; a file's name must end in .toml",
                unknown("game", id.trim(), file::TEXTS.keys().copied())
            )
        })?;
        Self::with_parameters(entry.clone(), parameters)
    }

    fn with_parameters(entry: Arc<Entry>, parameters: &str) -> Result<Self> {
        Self::resolve(Settings::parse(&entry, parameters)?, entry, false)
    }

    fn resolve(settings: Settings, entry: Arc<Entry>, has_former_default: bool) -> Result<Self> {
        settings.check(&entry)?;
        let node = entry.rules_under(&settings)?;
        let mut spec: parts::Spec = file::read(&node, &file::DESCRIPTION)?;
        let nothing = node.with(Value::Table(Vec::new()));
        let mut full_ending = Some(node.get("ending").cloned().unwrap_or(nothing))
            .filter(|ending| spec.has_mixed_goals() && ending.get("both").is_none());
        if let Some(ending) = &mut full_ending {
            ending.set("both", Value::Text(if has_former_default { "draw" } else { "win" }.into()));
            spec.ending = file::read(ending, &[])?;
        }
        let parts = Arc::new(spec.build()?);
        let named = settings.opening();
        let opening = protocols().iter().find(|protocol| protocol.id == named.plain());
        let opening = opening.ok_or_else(|| {
            named.error(unknown("opening", &named.plain(), protocols().iter().map(|protocol| protocol.id)))
        })?;
        opening.check(&parts).map_err(|error| named.error(error))?;
        let bitboard = parts.bitboard.clone().map(|definition| Arc::new(stones::Rules::new(definition)));
        let derived = Arc::default();
        let resolved =
            Resolved { entry, settings, has_former_default, full_ending, parts, bitboard, derived, opening };
        Ok(Self(Arc::new(resolved)))
    }

    fn changed(&self, changes: &[(&str, &str)]) -> Result<Settings> {
        let mut settings = self.0.settings.clone();
        changes.iter().try_for_each(|(key, value)| settings.set(&self.0.entry, key, value).map(drop))?;
        Ok(settings)
    }

    /// The same game with one parameter changed.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        Self::resolve(self.changed(&[(key, value)])?, self.0.entry.clone(), self.0.has_former_default)
    }

    /// The same game on another board, if its columns and rows are parameters.
    pub fn with_board(&self, columns: usize, rows: usize) -> Result<Self> {
        if (columns, rows) == (self.width(), self.height()) {
            return Ok(self.clone());
        }
        let settings = self.changed(&[("columns", &columns.to_string()), ("rows", &rows.to_string())])?;
        let resized = Self::resolve(settings, self.0.entry.clone(), self.0.has_former_default)?;
        // One parameter may give both sides.
        require!(
            (resized.width(), resized.height()) == (columns, rows),
            "{self} has no board of {columns}x{rows}"
        );
        Ok(resized)
    }

    /// The same game without its opening protocol. Networks are trained for this one.
    pub fn without_opening(&self) -> Self {
        if self.opening().steps.is_empty() {
            return self.clone();
        }
        let settings = self.changed(&[("opening", "free")]).expect("every variant has that parameter");
        Self(Arc::new(Resolved { settings, opening: &protocols()[0], ..(*self.0).clone() }))
    }

    /// The same game played by the general engine, so that tests can hold the two engines together.
    #[doc(hidden)]
    pub fn without_bitboards(&self) -> Self {
        Self(Arc::new(Resolved { bitboard: None, derived: Arc::default(), ..(*self.0).clone() }))
    }

    /// The file that the game is from.
    pub fn entry(&self) -> &Entry {
        &self.0.entry
    }

    /// The opening protocol, which is `free` if there is none.
    #[inline]
    pub fn opening(&self) -> &'static Protocol {
        self.0.opening
    }

    /// The opening protocols that these rules can have.
    pub fn possible_openings(&self) -> impl Iterator<Item = &'static Protocol> {
        protocols().iter().filter(|protocol| protocol.check(self.parts()).is_ok())
    }

    /// Whether the game or its opening is a reconstruction of rules that are lost in part.
    pub fn is_reconstructed(&self) -> bool {
        self.entry().reconstructed || self.opening().reconstructed
    }

    /// Whether no parameter but the opening is changed.
    pub(crate) fn has_default_rules(&self) -> bool {
        self.0.settings.changed(&self.0.entry).iter().all(|pair| pair.starts_with("opening="))
    }

    /// Whether play starts from a book of openings, as under `shape` and `wagner`.
    pub fn needs_book(&self) -> bool {
        self.opening().steps.first().is_some_and(|step| step.who() == Who::Organiser)
    }

    /// Whether a position can occur twice. Its third occurrence is a draw, as is a very long game.
    pub fn can_cycle(&self) -> bool {
        self.parts().shared.can_cycle
    }

    /// Whether a position is fully described by its stones and the colour to move, and each turn adds one stone.
    pub fn is_plain_placement(&self) -> bool {
        self.bitboard_rules().is_some_and(|rules| rules.definition.stones_per_turn == 1)
    }

    /// The number of seats, which is also the number of colours.
    #[inline]
    pub fn seats(&self) -> usize {
        self.parts().colours()
    }

    /// Such as `black`.
    pub fn colour_name(&self, colour: usize) -> &str {
        &self.parts().shared.colours[colour]
    }

    /// The columns of the rectangle in which the board is laid out.
    #[inline]
    pub fn width(&self) -> usize {
        self.board().width
    }

    /// The rows of that rectangle.
    #[inline]
    pub fn height(&self) -> usize {
        self.board().height
    }

    /// The number of places in that rectangle, which on some boards are not all cells.
    #[inline]
    pub fn cell_count(&self) -> usize {
        self.board().places()
    }

    /// The cells of the board, as actions on the first plane.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Action> {
        self.board().cells.iter().map(|&cell| Action(cell))
    }

    /// The number of sets of cells that count for the first colour, where the goals are lines and shapes.
    #[doc(hidden)]
    pub fn winning_sets(&self) -> usize {
        self.parts().winning_sets()
    }

    /// The turns of a scripted game in which each colour builds a win of its own and ignores the others, up to the win
    /// or the first [lead](crate::Game::lead). `None` if this one came to nothing. It has no opening protocol.
    pub fn race(&self, rng: &mut fastrand::Rng) -> Option<Vec<Vec<Action>>> {
        self.parts().race(rng)
    }

    /// The cell in column `x` and row `y`, both from 0, if that is on the board.
    pub fn cell(&self, x: usize, y: usize) -> Option<Action> {
        let place = (x < self.width() && y < self.height()).then(|| y * self.width() + x);
        place.filter(|&place| self.board().contains(place)).map(Action::from_index)
    }

    /// The column and row of an action that is a cell, on any plane.
    pub fn coordinates(&self, action: Action) -> Option<(usize, usize)> {
        let click = self.parts().click_of(action);
        (!click.is_button()).then(|| self.board().coordinates(click.cell))
    }

    /// Rates an action by the sum of `falloff` over its squared distances to the `anchors`, or to the centre if
    /// none of them is a cell. An action that is no cell, such as the end of a turn, counts as far away.
    pub fn nearness(
        &self,
        anchors: impl Iterator<Item = Action>,
        falloff: impl Fn(f32) -> f32,
    ) -> impl Fn(Action) -> f32 {
        let mut anchors: Vec<_> = anchors.filter_map(|anchor| self.coordinates(anchor)).collect();
        if anchors.is_empty() {
            anchors.push((self.width() / 2, self.height() / 2));
        }
        move |action| {
            let Some((x, y)) = self.coordinates(action) else { return falloff(self.cell_count() as f32) };
            let squares =
                anchors.iter().map(|&(to_x, to_y)| x.abs_diff(to_x).pow(2) + y.abs_diff(to_y).pow(2));
            squares.map(|square| falloff(square as f32)).sum()
        }
    }

    /// The action of a player who has no other.
    pub fn pass(&self) -> Action {
        Action::from_index(self.parts().shared.planes.len() * self.cell_count())
    }

    /// The number of symmetries of the rules, the identity (number 0) included. On a board with an even
    /// side they do not preserve the zones of an opening.
    pub fn symmetry_count(&self) -> usize {
        self.parts().symmetries.len()
    }

    /// The image of `action` under a symmetry. Playing the images of a game's actions from
    /// [`crate::Game::turned`] gives its image.
    #[inline]
    pub fn transform(&self, action: Action, symmetry: usize) -> Action {
        self.parts().symmetries[symmetry].actions.get(action.index()).map_or(action, |&image| Action(image))
    }

    /// The number of actions that the rules have, opening buttons aside.
    pub fn policy_size(&self) -> usize {
        self.pass().index() + if self.0.bitboard.is_some() { 1 } else { self.parts().shared.buttons.len() }
    }

    /// Tables that another crate derives from the rules. They are made once, and shared by the variant's clones.
    ///
    /// # Panics
    /// If it holds tables of another type.
    #[doc(hidden)]
    #[inline]
    pub fn derived<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        self.0.derived.get_or_init(|| Box::new(make())).downcast_ref().expect("one crate derives tables")
    }

    /// The value of Gomocup's `INFO rule` for this game, if the protocol has one.
    pub fn gomocup_rule(&self) -> Option<u32> {
        let definition = &self.bitboard_rules()?.definition;
        let Goal { length, exact, needs_open_end } = definition.goals[0];
        match (definition.restriction, definition.colours, definition.stones_per_turn, length) {
            (Restriction::Renju, ..) => Some(4),
            (Restriction::None, 2, 1, 5) => Some(u32::from(exact) + 8 * u32::from(needs_open_end)),
            _ => None,
        }
    }

    /// The game that Gomocup's `INFO rule` names: 0, 1, 4, 8 or 9.
    pub fn from_gomocup(rule: u32, columns: usize, rows: usize) -> Result<Self> {
        let game = match rule {
            0 => "gomoku-freestyle:",
            1 => "gomoku:",
            4 => "renju:",
            8 => "caro:overline=wins,",
            9 => "caro:",
            _ => return Err(input_error!("rule {rule} is not one of 0, 1, 4, 8 and 9")),
        };
        Self::from_catalogue(&format!("{game}columns={columns},rows={rows}"))
    }

    /// The rules in a canonical form, without the opening protocol. It is the same whatever the order of the file's
    /// keys, its letter case, its names and parameters, and whether it writes its defaults out.
    pub fn identity(&self) -> &str {
        &self.parts().identity
    }

    /// Whether the two differ at most in their opening protocols and in what they are called.
    pub fn has_rules_of(&self, other: &Self) -> bool {
        self.identity() == other.identity() && self.0.bitboard.is_some() == other.0.bitboard.is_some()
    }

    #[inline]
    #[doc(hidden)]
    pub fn parts(&self) -> &parts::Rules {
        &self.0.parts
    }

    #[inline]
    pub(crate) fn board(&self) -> &Board {
        self.parts().board()
    }

    #[inline]
    #[doc(hidden)]
    pub fn bitboard_rules(&self) -> Option<&Arc<stones::Rules>> {
        self.0.bitboard.as_ref()
    }

    /// The rules of a position that the bitboard engine plays.
    #[inline]
    #[doc(hidden)]
    pub fn rules(&self) -> &Arc<stones::Rules> {
        self.bitboard_rules().expect("the bitboard engine plays this variant")
    }

    #[inline]
    pub(crate) fn is_same_instance(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed = self.0.settings.changed(&self.0.entry);
        let separator = if changed.is_empty() { "" } else { ":" };
        f.pad(&format!("{}{separator}{}", self.0.entry.id, changed.join(",")))
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.has_rules_of(other) && self.opening().id == other.opening().id
    }
}
