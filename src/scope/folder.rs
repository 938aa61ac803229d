//! Which folders of a repository lie next to each other.

use std::path::{Path, is_separator};

use rustc_hash::FxHashMap;

const FEW_SIBLINGS: usize = 8;

/// A scope that is no guess is one folder, the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Folder {
    number: u32,
    parent: u32,
    /// It has so many siblings that they are likely to be a collection of unrelated things.
    is_one_of_many: bool,
}

impl Folder {
    /// The folder of each of these files, which are all that hold manifests, by absolute path. Numbers follow their
    /// order, so they are the same in every run.
    pub fn of_each<'p>(files: impl Iterator<Item = &'p Path>) -> Vec<Folder> {
        let mut numbers = FxHashMap::with_capacity_and_hasher(files.size_hint().0, Default::default());
        let mut number = |folder: &'p [u8]| {
            let next = numbers.len() as u32;
            *numbers.entry(folder).or_insert(next)
        };
        let (mut folders, mut last) = (Vec::<Folder>::with_capacity(files.size_hint().0), None);
        for name in files.map(|file| folder_of(file.as_os_str().as_encoded_bytes())) {
            let same = folders.last().copied().filter(|_| last == Some(name));
            let numbered = || Folder { number: number(name), parent: number(folder_of(name)), is_one_of_many: false };
            folders.push(same.unwrap_or_else(numbered));
            last = Some(name);
        }
        let (mut children, mut is_counted) = (vec![0; numbers.len()], vec![false; numbers.len()]);
        for folder in folders.iter().filter(|it| !std::mem::replace(&mut is_counted[it.number as usize], true)) {
            children[folder.parent as usize] += 1;
        }
        for folder in &mut folders {
            folder.is_one_of_many = children[folder.parent as usize] > FEW_SIBLINGS;
        }
        folders
    }

    /// The same folder, its parent, a child or one of a few siblings.
    pub fn is_next_to(self, other: Folder) -> bool {
        self.number == other.number
            || self.parent == other.parent && !self.is_one_of_many
            || self.parent == other.number
            || self.number == other.parent
    }
}

/// Finds the items that lie next to a folder.
pub struct NextDoor {
    /// The number of each item's folder and the item's position, sorted.
    by_folder: Vec<(u32, u32)>,
    by_parent: Vec<(u32, u32)>,
}

impl NextDoor {
    pub fn new(folders: impl Iterator<Item = Folder> + Clone) -> NextDoor {
        let sorted = |key: fn(Folder) -> u32| {
            let mut items: Vec<_> = folders.clone().map(key).zip(0..).collect();
            items.sort_unstable();
            items
        };
        NextDoor { by_folder: sorted(|folder| folder.number), by_parent: sorted(|folder| folder.parent) }
    }

    /// The positions of the items for which [`Folder::is_next_to`] holds.
    pub fn of(&self, folder: Folder) -> impl Iterator<Item = usize> {
        let beside =
            if folder.is_one_of_many { (&self.by_folder, folder.number) } else { (&self.by_parent, folder.parent) };
        let lists = [beside, (&self.by_folder, folder.parent), (&self.by_parent, folder.number)];
        lists.into_iter().flat_map(|(list, key)| {
            let from_first = &list[list.partition_point(|item| item.0 < key)..];
            from_first.iter().take_while(move |item| item.0 == key).map(|item| item.1 as usize)
        })
    }
}

/// [`Path::parent`] takes several times as long.
fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| is_separator(byte.into())).unwrap_or(0)]
}
