// The entry point of the watch on timers, the only code of ours in the page's own realm.
