from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.reports.page import stage_report

    # dbt finds refs by reading this file, so each is written out.
    return stage_report(
        {
            "accuracy": dbt.ref("bias_audit", "accuracy"),
            "audit_history": dbt.ref("bias_audit", "audit_history"),
            "bias_disparity": dbt.ref("bias_audit", "bias_disparity"),
            "calibration": dbt.ref("bias_audit", "calibration"),
            "cohorts": dbt.ref("bias_audit", "cohorts"),
            "contributing_items": dbt.ref("bias_audit", "contributing_items"),
            "disparity_gaps": dbt.ref("bias_audit", "disparity_gaps"),
            "exposure": dbt.ref("bias_audit", "exposure"),
            "extreme_preferences": dbt.ref("bias_audit", "extreme_preferences"),
            "findings": dbt.ref("bias_audit", "findings"),
            "input_preference_ratios": dbt.ref("bias_audit", "input_preference_ratios"),
            "input_problems": dbt.ref("bias_audit", "input_problems"),
            "mitigation_tradeoffs": dbt.ref("bias_audit", "mitigation_tradeoffs"),
            "paper_claims": dbt.ref("bias_audit", "paper_claims"),
            "rerank_offsets": dbt.ref("bias_audit", "rerank_offsets"),
            "scorecard": dbt.ref("bias_audit", "scorecard"),
            "tuning_trials": dbt.ref("bias_audit", "tuning_trials"),
            "this_history": dbt.ref("bias_audit", "int_audit__judged_cells"),
            "this_run": dbt.ref("bias_audit", "int_audit__run"),
        }
    )
