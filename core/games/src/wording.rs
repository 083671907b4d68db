//! What is said of a variant. A file's name and texts are for its default rules, and a copy of a file keeps them, so
//! they are shown only where they still hold.

use crate::file::{Entry, TEXTS};
use crate::{Variant, catalogue};

impl Variant {
    /// The rules in plain sentences that are made from the variant's parts, so they always hold. There is a
    /// paragraph for the equipment, for each way of playing a turn, for the goals and for the other endings. The
    /// opening protocol is left out.
    pub fn description(&self) -> Vec<String> {
        self.parts().describe()
    }

    /// The file's own `rules` text, unless a parameter may have changed the rules, or it is that of a different
    /// built-in game.
    pub fn summary(&self) -> Option<&str> {
        let entry = self.entry();
        let is_borrowed = || catalogue().any(|other| other.rules == entry.rules && !self.is_game(&other.id));
        let holds =
            !entry.rules.is_empty() && self.has_written_defaults() && (entry.is_built_in || !is_borrowed());
        holds.then_some(&entry.rules)
    }

    /// Whether the parameters are known to be those that the file's texts were written for. A stored file has the
    /// values that were played as its defaults.
    fn has_written_defaults(&self) -> bool {
        let entry = self.entry();
        let has_parameters = entry.parameters.iter().any(|parameter| parameter.key != "opening");
        self.has_default_rules() && !(has_parameters && entry.text.lines().eq(self.to_stored().lines()))
    }

    /// The [summary](Self::summary) if there is one, and otherwise the [description](Self::description).
    pub fn rules_text(&self) -> String {
        self.summary().map_or_else(|| self.description().join(" "), String::from)
    }

    /// The file's `assumed`, without what it has taken over from a built-in game whose parts it changes. What was
    /// written for other parameters says so.
    pub fn assumed(&self) -> Vec<String> {
        let entry = self.entry();
        let shown = |text: &String| {
            let sources: Vec<&Entry> = catalogue().filter(|other| other.assumed.contains(text)).collect();
            let is_own = entry.is_built_in || sources.is_empty();
            if is_own && self.has_written_defaults() || sources.iter().any(|source| self.is_game(&source.id))
            {
                Some(text.clone())
            } else {
                let has_its_parts = is_own || sources.iter().any(|source| source.has_parts_of(entry));
                has_its_parts.then(|| format!("With the original parameters: {text}"))
            }
        };
        entry.assumed.iter().filter_map(shown).collect()
    }

    /// Its name with its parameters, which says so if a file has the name of a built-in game but other rules.
    pub fn label(&self) -> String {
        format!("{self}{}", self.namesake_note())
    }

    /// Its [label](Self::label), which also says if it is a reconstruction.
    pub fn title(&self) -> String {
        self.title_as(self)
    }

    /// Its [title](Self::title) under another name.
    #[doc(hidden)]
    pub fn title_as(&self, name: impl std::fmt::Display) -> String {
        let note = if self.is_reconstructed() { " (a reconstruction)" } else { "" };
        format!("{name}{}{note}", self.namesake_note())
    }

    fn namesake_note(&self) -> &'static str {
        let entry = self.entry();
        let id = entry.id.to_lowercase().replace([' ', '_'], "-");
        let is_namesake = !entry.is_built_in && TEXTS.contains_key(id.as_str());
        if is_namesake && !self.is_game(&self.to_string().replacen(&entry.id, &id, 1)) {
            " (changed)"
        } else {
            ""
        }
    }

    /// Whether it has the rules of the built-in game of this name.
    fn is_game(&self, name: &str) -> bool {
        name.parse::<Self>().is_ok_and(|game| game.identity() == self.identity())
    }
}
