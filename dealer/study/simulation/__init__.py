"""The compiled simulator behind `dealer.study.study`."""
