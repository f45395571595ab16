{{ view_users_of(ref('bias_audit', 'int_audit__variant_list_users')) }}
