use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result};
use moku_base::{input_error, require, unknown};

use crate::opening::{Protocol, Step, Who, Zone, protocols};
use crate::parameters::Settings;
use crate::stones::{Definition, PatternLayout, Restriction, Rules};
use crate::{Action, Entry, catalogue};

/// The most columns, and the most rows, that a board may have.
pub const MAX_SIDE: usize = 34;

/// A validated set of rules. Cloning one is cheap.
///
/// It parses from a catalogue id with optional parameters, such as `mnk:m=4,n=3,k=3`, and prints in a
/// canonical form of the same, which leaves defaults out. Variants with the same rules and opening are
/// equal even if their ids differ, as `mnk` and `tic-tac-toe` are, and each prints its own id.
#[derive(Clone)]
pub struct Variant(Arc<Resolved>);

struct Resolved {
    entry: &'static Entry,
    settings: Settings,
    rules: Arc<Rules>,
    opening: &'static Protocol,
    cell_maps: Vec<Vec<u16>>,
}

/// The sizes of a residual network's input and policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputShape {
    /// Input values for each cell.
    pub planes: usize,
    /// Actions for each cell.
    pub action_planes: usize,
    /// Actions of the rules that are not cells, such as a pass.
    pub buttons: usize,
}

impl FromStr for Variant {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let (id, parameters) = text.split_once(':').unwrap_or((&text, ""));
        let entry = catalogue().iter().find(|entry| entry.id == id.trim());
        let entry = entry.ok_or_else(|| unknown("game", id, catalogue().iter().map(|entry| entry.id)))?;
        Settings::parse(entry, parameters)
            .and_then(|settings| Self::resolve(entry, settings))
            .context(entry.id)
    }
}

impl Variant {
    fn resolve(entry: &'static Entry, settings: Settings) -> Result<Self> {
        let definition = (entry.define)(&settings)?;
        let (length, longest) =
            (definition.goals[0].length as usize, definition.width.max(definition.height));
        require!(
            length <= longest,
            "a line of {length} does not fit a board of {}x{}; use a larger board or a shorter line",
            definition.width,
            definition.height
        );
        let opening = settings.text("opening");
        let opening = protocols()
            .iter()
            .find(|protocol| protocol.id == opening)
            .ok_or_else(|| unknown("opening", opening, protocols().iter().map(|protocol| protocol.id)))?;
        check_opening(opening, &definition)?;
        let rules = Arc::new(Rules::new(definition));
        let cell_maps = rules.grid.symmetries(rules.definition.restriction == Restriction::Gravity);
        Ok(Self(Arc::new(Resolved { entry, settings, rules, opening, cell_maps })))
    }

    /// The same game with one parameter changed.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        let mut settings = self.0.settings.clone();
        settings.set(self.0.entry, key, value)?;
        Self::resolve(self.0.entry, settings).context(self.0.entry.id)
    }

    /// The same game on another board.
    pub fn with_board(&self, columns: usize, rows: usize) -> Result<Self> {
        let mut settings = self.0.settings.clone();
        settings.set(self.0.entry, "columns", &columns.to_string())?;
        settings.set(self.0.entry, "rows", &rows.to_string())?;
        Self::resolve(self.0.entry, settings).context(self.0.entry.id)
    }

    /// The same game without its opening protocol. Networks are trained for this one.
    pub fn without_opening(&self) -> Self {
        let mut settings = self.0.settings.clone();
        settings.reset("opening");
        let Resolved { entry, rules, cell_maps, .. } = &*self.0;
        Self(Arc::new(Resolved {
            entry,
            settings,
            rules: rules.clone(),
            opening: &protocols()[0],
            cell_maps: cell_maps.clone(),
        }))
    }

    /// The catalogue's entry for the game.
    pub fn entry(&self) -> &'static Entry {
        self.0.entry
    }

    /// The opening protocol, which is `free` if there is none.
    #[inline]
    pub fn opening(&self) -> &'static Protocol {
        self.0.opening
    }

    /// Whether play starts from a book of openings, as under `shape` and `wagner`.
    pub fn needs_book(&self) -> bool {
        self.opening().steps.first().is_some_and(|step| step.who() == Who::Organiser)
    }

    /// The number of seats, which is also the number of colours.
    #[inline]
    pub fn seats(&self) -> usize {
        self.definition().colours.len()
    }

    /// Such as `black`.
    pub fn colour_name(&self, colour: usize) -> &'static str {
        self.definition().colours[colour]
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.definition().width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.definition().height
    }

    /// The number of cells. Actions below it place a stone.
    #[inline]
    pub fn cell_count(&self) -> usize {
        self.0.rules.grid.cell_count()
    }

    /// The cell in column `x` and row `y`, both from 0, if that is on the board.
    pub fn cell(&self, x: usize, y: usize) -> Option<Action> {
        (x < self.width() && y < self.height()).then(|| Action::from_index(y * self.width() + x))
    }

    /// The column and row of an action that is a cell.
    pub fn coordinates(&self, action: Action) -> Option<(usize, usize)> {
        (action.index() < self.cell_count())
            .then(|| (action.index() % self.width(), action.index() / self.width()))
    }

    /// The action of a player who has no legal cell.
    pub fn pass(&self) -> Action {
        self.0.rules.pass()
    }

    /// The number of symmetries of the rules, the identity (number 0) included. On a board with an even
    /// side they do not preserve the zones of an opening.
    pub fn symmetry_count(&self) -> usize {
        self.0.cell_maps.len()
    }

    /// The image of `action` under a symmetry. Playing the images of a game's actions gives its image.
    #[inline]
    pub fn transform(&self, action: Action, symmetry: usize) -> Action {
        self.0.cell_maps[symmetry].get(action.index()).map_or(action, |&cell| Action(cell))
    }

    /// The sizes that a residual network for this game must have.
    pub fn input_shape(&self) -> InputShape {
        InputShape { planes: self.0.rules.plane_count(), action_planes: 1, buttons: 1 }
    }

    /// The number of actions that the rules have, opening buttons aside.
    pub fn policy_size(&self) -> usize {
        let shape = self.input_shape();
        shape.action_planes * self.cell_count() + shape.buttons
    }

    /// The table that a pattern network for this game must have, or `None` if the game has no such network.
    pub fn pattern_layout(&self) -> Option<PatternLayout> {
        self.0.rules.pattern_layout()
    }

    /// The value of Gomocup's `INFO rule` for this game, if the protocol has one.
    pub fn gomocup_rule(&self) -> Option<u32> {
        let same_rules = |rule: &u32| {
            Self::from_gomocup(*rule, self.width(), self.height())
                .is_ok_and(|other| other.definition() == self.definition())
        };
        [0, 1, 4, 8, 9].into_iter().find(same_rules)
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
        format!("{game}columns={columns},rows={rows}").parse()
    }

    /// Whether the two differ at most in their opening protocols and in what they are called.
    pub fn has_rules_of(&self, other: &Self) -> bool {
        self.definition() == other.definition()
    }

    #[inline]
    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.0.rules
    }

    #[inline]
    pub(crate) fn definition(&self) -> &Definition {
        &self.0.rules.definition
    }

    pub(crate) fn cell_maps(&self) -> &[Vec<u16>] {
        &self.0.cell_maps
    }

    #[inline]
    pub(crate) fn is_same_instance(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn check_opening(opening: &Protocol, definition: &Definition) -> Result<()> {
    let id = opening.id;
    require!(
        opening.steps.is_empty() || (definition.colours.len() == 2 && definition.stones_per_turn == 1),
        "the opening `{id}` needs two players and one stone a turn; leave it out for this game"
    );
    let mut stones = 0;
    for step in &opening.steps {
        stones += usize::from(matches!(step, Step::Place(..) | Step::Pick));
        if let Step::Place(_, zone @ (Zone::Inside(side) | Zone::Outside(side))) = step {
            let needed = if matches!(zone, Zone::Outside(_)) { side + 2 } else { *side };
            require!(
                definition.restriction != Restriction::Gravity,
                "the opening `{id}` has central zones, which falling stones cannot reach; try `swap` or `swap2`"
            );
            require!(
                definition.width.min(definition.height) >= needed,
                "the opening `{id}` needs a board of at least {needed}x{needed}"
            );
        }
    }
    require!(
        stones < definition.width * definition.height,
        "the opening `{id}` places up to {stones} stones, which fills the board; use a larger one"
    );
    Ok(())
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed = self.0.settings.changed(self.0.entry);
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
