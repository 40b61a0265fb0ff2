<!--
  NavigateThroughPoses on Jazzy, driven by the learner. After a failure it waits, clears the
  costmap and plans again. It has no Spin or BackUp, which would move the base past the guard.
-->
<root BTCPP_format="4" main_tree_to_execute="MainTree">
  <BehaviorTree ID="MainTree">
    <RecoveryNode number_of_retries="6">
      <PipelineSequence>
        <RateController hz="0.333">
          <ReactiveSequence>
            <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"
                               global_frame="map" robot_base_frame="base_footprint"/>
            <ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased"
                                     error_code_id="{compute_path_error_code}"/>
          </ReactiveSequence>
        </RateController>
        <FollowPath path="{path}" server_name="learned_follow_path" server_timeout="1000"
                    error_code_id="{follow_path_error_code}"/>
      </PipelineSequence>
      <Sequence>
        <Fallback>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
        </Fallback>
        <Delay delay_msec="3000">
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
        </Delay>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
