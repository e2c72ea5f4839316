//! Naming, choosing and identifying the cases of a suite.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::listing::case_name;
use super::{Case, Source};
use crate::record::{Name, Shard};
use crate::task::unknown;

/// Makes the cases' names unique. Files of one name are told apart by their folders. Any other
/// repeated name gets the ending `~2`, and so on.
pub fn name_apart(cases: &mut [Case]) {
    name_by_folders(cases);
    let mut taken: HashSet<(String, Name)> = HashSet::new();
    let mut repeats: HashMap<Name, usize> = HashMap::new();
    for case in cases {
        let stem = case.name.clone();
        while !taken.insert((case.puzzle().into(), case.name.clone())) {
            let count = repeats.entry(stem.clone()).or_insert(1);
            *count += 1;
            case.name = format!("{stem}~{count}").into();
        }
    }
}

fn name_by_folders(cases: &mut [Case]) {
    let files = cases.iter().enumerate().filter_map(|(at, case)| {
        let Source::File { input, .. } = &case.source else { return None };
        Some((
            (case.puzzle().to_owned(), case.name.clone()),
            (at, std::path::absolute(&input.path).ok()?),
        ))
    });
    for files in files.into_group_map().into_values() {
        let (_, first) = &files[0];
        let holds_all = |folder: &&Path| files.iter().all(|(_, path)| path.starts_with(folder));
        if let Some(shared) = first.ancestors().find(holds_all).filter(|shared| shared != first) {
            files.iter().for_each(|(at, path)| cases[*at].name = case_name(path, shared).into());
        }
    }
}

/// Keeps the cases whose `puzzle/case` holds any of `texts`. A text that no name holds as it is
/// spelled is looked for in any letter case.
pub fn filter(cases: &mut Vec<Case>, texts: &[String]) -> Result<()> {
    let names = Vec::from_iter(cases.iter().map(Case::to_string));
    let mut wanted = HashSet::new();
    for text in texts {
        let mut found = Vec::from_iter(names.iter().filter(|name| name.contains(text)));
        if found.is_empty() {
            let text = text.to_lowercase();
            found.extend(names.iter().filter(|name| name.to_lowercase().contains(&text)));
        }
        if let (None, Some(example)) = (found.first(), names.first()) {
            bail!("no case's name holds `{text}`; names look like {example}");
        }
        wanted.extend(found);
    }
    cases.retain(|case| texts.is_empty() || wanted.contains(&case.to_string()));
    Ok(())
}

/// Keeps the cases of any of `families`.
pub fn keep_families(cases: &mut Vec<Case>, families: &[String]) -> Result<()> {
    let is_unknown = |name: &&String| !cases.iter().any(|case| case.is_of_family(name));
    if let Some(name) = families.iter().find(is_unknown) {
        let known = BTreeSet::from_iter(cases.iter().map(|case| &case.family));
        bail!("{}; --size makes cases that the suite lacks", unknown("family", name, known));
    }
    cases.retain(|case| families.is_empty() || families.iter().any(|name| case.is_of_family(name)));
    Ok(())
}

/// Deals the cases out from largest to smallest, back and forth, so that every shard gets as many
/// cases as the others, give or take one, and a like share of each size.
pub fn shard(cases: Vec<Case>, shard: Option<Shard>) -> Vec<Case> {
    let Some(Shard { index, count }) = shard else { return cases };
    let executions = |case: &Case| case.settings.solvers.len() * case.settings.rounds as usize;
    let order = (0..cases.len()).sorted_by_key(|&at| {
        (cases[at].puzzle(), Reverse((cases[at].size, executions(&cases[at]))))
    });
    let is_dealt_here = |(rank, _): &(usize, usize)| {
        let (pass, seat) = (rank / count, rank % count);
        index == if pass % 2 == 0 { seat } else { count - 1 - seat }
    };
    order
        .enumerate()
        .filter(is_dealt_here)
        .map(|(_, at)| at)
        .sorted()
        .map(|at| cases[at].clone())
        .collect()
}
