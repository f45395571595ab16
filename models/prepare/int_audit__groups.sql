-- The groups that each segment of members belongs to, in each cut of their lists. The SQL is in macros/cuts.sql.
{{ groups_of_segments(ref('bias_audit', 'int_audit__segments')) }}
