//! Reads lines of `DAY ACCOUNT CENTS`, and prints the largest totals by account, by day and by both.
use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

struct Entry {
    day: u16,
    account: String,
    cents: i64,
}

fn parse(line: &str) -> Option<Entry> {
    let mut fields = line.split_whitespace();
    Some(Entry {
        day: fields.next()?.parse().ok()?,
        account: fields.next()?.to_owned(),
        cents: fields.next()?.parse().ok()?,
    })
}

/// Each call below makes a copy of this function, of the hash map and of the sort.
fn print_totals<K: Hash + Eq + Debug>(entries: &[Entry], key_of: impl Fn(&Entry) -> K) {
    let mut totals = HashMap::new();
    for entry in entries {
        *totals.entry(key_of(entry)).or_insert(0) += entry.cents;
    }
    let mut rows: Vec<(K, i64)> = totals.into_iter().collect();
    rows.sort_by_key(|&(_, cents)| -cents);
    for (key, cents) in rows.iter().take(10) {
        println!("{:>12.2}  {key:?}", *cents as f64 / 100.0);
    }
}

fn main() -> std::io::Result<()> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let entries: Vec<Entry> = text.lines().filter_map(parse).collect();
    print_totals(&entries, |entry| entry.account.clone());
    print_totals(&entries, |entry| entry.day);
    print_totals(&entries, |entry| (entry.day / 7, entry.account.clone()));
    Ok(())
}
