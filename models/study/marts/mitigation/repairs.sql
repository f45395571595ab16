-- The figures come from the repair's own audits, of its lists and of its base's. Their SQL is in macros/repair.sql.
{% do runs_after('stg_audit__progress') %}

with fits as (
    {{ trained('fits') }}
)

select
    fits.experiment,
    fits.algorithm,
    account.group_attribute,
    account.user_group,
    fits.base,
    account.is_passed,
    account.is_unchanged,
    account.attributes,
    account.user_count,
    account.ndcg_loss_share,
    account.changed_share,
    account.pull,
    account.ordering_pull,
    account.replaces_the_order
from ({{ trained('account') }}) as account
inner join fits on account.path = fits.account_path
