{# The select list of one case for input_problems. #}
{% macro problem_columns(input_name, problem, example, count=1, experiment='null') -%}
    {{ as_text(input_name) }} as input_name,
    {{ as_text(experiment) }} as experiment,
    '{{ problem }}' as problem,
    {{ as_text(example) }} as example,
    cast({{ count }} as bigint) as case_count
{%- endmacro %}


{% macro problem_descriptions() -%}
    {%- set rows = [] -%}
    {%- for problem, description in {
        'missing_id': 'rows without an id were dropped',
        'missing_rating': 'rows have no rating: they count as interactions, but fail min_rating',
        'missing_time': 'rows have no time: they fall in no window, fail history_after, and are never held out by time',
        'repeated_pair': 'repeats of a user and item were merged',
        'repeated_row': 'repeated rows were merged',
        'missing_attribute': 'missing user attributes were labelled (unknown)',
        'merged_spelling': 'labels were merged into their commonest spelling',
        'odd_number': 'numbers such as -1 or 999 were put in the first or last band. If they mean "not given", list them in missing_values, as in {age: [-1, 999]}',
        'pair_in_both_sets': 'users and items have both a training row and a test row, and were held out',
        'unmatched_title': 'list slots hold a title that fits no item or several, and were left out. The tables title_matches and unmatched_titles say which, and for whom',
        'missing_category': 'items without a category were labelled (unknown)',
        'unknown_item': 'items that are chosen or listed, but not described, were labelled (unknown)',
        'padding': 'list slots were dropped as padding',
        'slots_cut': 'list slots lay past list_length. A repair can use them, but only a larger list_length audits them',
        'column_not_searched': 'columns were not searched, as the limit is 20 of the lists, with 20 values each, and 50 of the history. Name any that matters in groups or keep',
        'empty_list': 'lists hold no item: they score 0 in accuracy, and have no disparity',
        'ranks_as_order': 'algorithms have ranks in even steps, which were read as places 1, 2, 3',
        'measure_changed': 'open findings were measured with other rows, weights or categories, so they stay open only if found again',
        'user_without_history': 'users with a list but no interactions were left out',
        'dates_not_used': 'items have dates, but the lists have no served_at, so every item counts as available',
        'choice_unavailable': 'choices left the histories, since their users could not have been shown their category',
        'slot_unavailable': 'list slots showed an item that was unavailable, by the setting or by its dates. They still count',
        'nothing_own': 'users have no item of their own in the catalogue, so all their slots are other. Check that users and items spell it alike',
        'tied_rank': 'items were moved down because of a shared rank',
        'missing_rank_zero': 'lists have rank 1 but no rank 0, and were read as counting from 0 like the rest',
        'heavy_user': 'users each hold over 1% of the slots, and over ten times the average, and weigh that much',
        'user_outside_cohort': 'users with a list but too little history in the experiment were left out',
        'slot_outside_categories': "list slots outside the experiment's categories were left out",
        'user_not_audited': 'times, a user was left out of an algorithm for want of training rows or audited slots',
        'algorithm_not_audited': 'algorithms have no list in the experiment',
        'rating_models_skipped': 'rating models (biased_mf, svdpp) were left out, as there are no ratings',
        'history_restored': 'history was restored from its copy in marts/, as audit.duckdb is missing',
        'history_elsewhere': 'earlier history lies with another target, so the first run here is no baseline. To judge a change against what is live, use compare_to',
        'clock_behind': "minutes lie between this machine's clock and the last run, which is later, so this run is dated just after that one. Check the clock",
        'input_shrank': 'inputs shrank sharply in recent runs, so the findings that rest on them stay open',
    }.items() -%}
        {%- do rows.append({'problem': problem, 'description': description}) -%}
    {%- endfor -%}
    {{ literal_rows({'problem': 'text', 'description': 'text'}, rows) }}
{%- endmacro %}
