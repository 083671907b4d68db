//! `.lib`, RenLib's tree of Renju moves: two-byte nodes, depth first. Each leaf gives a record.

use anyhow::Result;
use moku_base::require;

use crate::reader::{Details, Reader, check_count};
use crate::replay::Replay;
use crate::text::Place;

pub(crate) const SIGNATURE: &[u8] = b"\xffRenLib\xff";
const HEADER_BYTES: usize = 20;
/// The oldest files have no header and start with this move, h8.
const CENTRE: u8 = 0x78;
/// A line of play has at most 225 moves to branch at.
const MOST_FORKS: usize = 1000;

const HAS_SIBLING: u8 = 0x80;
const IS_LEAF: u8 = 0x40;
const HAS_COMMENT: u8 = 0x20 | 0x08;
const IS_NO_MOVE: u8 = 0x02;
const HAS_MORE_FLAGS: u8 = 0x01;
/// In the second of the further flag bytes.
const HAS_LABEL: u8 = 0x01;

pub(crate) fn read(bytes: &[u8], reader: &mut Reader) -> Result<()> {
    let has_header = bytes.starts_with(SIGNATURE);
    require!(has_header || bytes.first() == Some(&CENTRE), "this is no RenLib library; check its extension");
    let start = Nodes { bytes, offset: if has_header { HEADER_BYTES } else { 0 } };
    if start.is_at_the_end() {
        return Ok(());
    }
    check_tree(start)?;
    let mut nodes = start;
    // After a move that breaks the rules, its fault stands for every line below it.
    let mut line: Result<Replay, String> =
        Ok(reader.start_game(Place::Byte(nodes.offset), "renju", Some((15, 15)))?);
    // The position before each move that has a sibling to come, so that no move is played twice.
    let mut forks = Vec::new();
    loop {
        let place = Place::Byte(nodes.offset);
        let [point, flags] = nodes.take_node()?;
        if flags & HAS_SIBLING != 0 {
            forks.push(line.clone());
        }
        if let Ok(replay) = &mut line
            && let Err(fault) = play(replay, place, point, flags)
        {
            line = Err(fault.to_string());
        }
        if flags & IS_LEAF != 0 || nodes.is_at_the_end() {
            match line
                .and_then(|replay| replay.result(None).map(|_| replay).map_err(|fault| fault.to_string()))
            {
                Ok(replay) if replay.game().stone_count() > 0 => reader.finish(replay, Details::default())?,
                Ok(_) => {}
                Err(fault) => reader.leave_out(fault),
            }
            let Some(fork) = forks.pop().filter(|_| !nodes.is_at_the_end()) else { return Ok(()) };
            line = fork;
        }
    }
}

fn play(replay: &mut Replay, place: Place, point: u8, flags: u8) -> Result<()> {
    if point != 0 && flags & IS_NO_MOVE == 0 {
        let cell = (i64::from(point % 16) - 1, i64::from(point / 16));
        replay.play_at(place, cell, format_args!("{point:#04x}"))
    } else if replay.game().stone_count() > 0 {
        replay.play(place, replay.variant().pass(), "no move")
    } else {
        Ok(())
    }
}

/// Checks the shape and size of the tree, before anything is spent on its moves.
fn check_tree(mut nodes: Nodes) -> Result<()> {
    let (mut open_lines, mut leaves) = (1, 0);
    while open_lines > 0 {
        let place = Place::Byte(nodes.offset);
        let [_, flags] = nodes.take_node()?;
        let is_leaf = usize::from(flags & IS_LEAF != 0);
        open_lines = open_lines + usize::from(flags & HAS_SIBLING != 0) - is_leaf;
        leaves += is_leaf;
        check_count(leaves)?;
        if open_lines > MOST_FORKS {
            return Err(damaged(place, "the tree is deeper than any game"));
        }
        // A saved position is one line of a library, whose nodes keep their flags, so it may have no leaf.
        if leaves == 0 && nodes.is_at_the_end() {
            break;
        }
    }
    if nodes.bytes[nodes.offset..].iter().any(|&byte| byte != 0) {
        return Err(damaged(Place::Byte(nodes.offset), "data follows the end of the tree"));
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Nodes<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl Nodes<'_> {
    fn is_at_the_end(&self) -> bool {
        self.offset == self.bytes.len()
    }

    /// The point and the flags of the next node, whose texts are skipped.
    fn take_node(&mut self) -> Result<[u8; 2]> {
        let [point, flags] = self.take_pair()?;
        let has_label = flags & HAS_MORE_FLAGS != 0 && self.take_pair()?[1] & HAS_LABEL != 0;
        for _ in 0..usize::from(flags & HAS_COMMENT != 0) + usize::from(has_label) {
            while !self.take_pair()?.contains(&0) {}
        }
        Ok([point, flags])
    }

    fn take_pair(&mut self) -> Result<[u8; 2]> {
        let pair = self.bytes.get(self.offset..).and_then(<[u8]>::first_chunk);
        let pair =
            pair.ok_or_else(|| damaged(Place::Byte(self.bytes.len()), "the file ends inside the tree"))?;
        self.offset += 2;
        Ok(*pair)
    }
}

fn damaged(place: Place, cause: &str) -> anyhow::Error {
    place.error(format!("{cause}; the library is damaged, so save it again from RenLib"))
}
