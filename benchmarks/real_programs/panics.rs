// Panics and catches, on several threads.
use std::{collections::BTreeMap, panic, thread};

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let work = |seed: u64| {
        let map: BTreeMap<String, u64> = (0..2000).map(|i| (format!("{}", i * seed % 977), i)).collect();
        (0..200).filter(|i| panic::catch_unwind(|| map[&format!("{}", i * 9)]).is_err()).count()
    };
    let threads: Vec<_> = (1..5).map(|seed| thread::spawn(move || work(seed))).collect();
    for each in threads {
        println!("{}", each.join().unwrap());
    }
}
