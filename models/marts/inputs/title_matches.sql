select
    title,
    outcome,
    case when outcome in ('exact', 'typo') then item_id end as item_id,
    item_title,
    slot_count
from ({{ matched_titles() }}) as titles
