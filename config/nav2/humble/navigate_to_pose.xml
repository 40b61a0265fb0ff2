<!--
  NavigateToPose on Humble, driven by the learner. After a failure it waits, clears the
  costmap and plans again. It has no Spin or BackUp, which would move the base past the guard.
-->
<root main_tree_to_execute="MainTree">
  <BehaviorTree ID="MainTree">
    <RecoveryNode number_of_retries="6">
      <PipelineSequence>
        <RateController hz="1.0">
          <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>
        </RateController>
        <FollowPath path="{path}" server_name="learned_follow_path" server_timeout="1000"/>
      </PipelineSequence>
      <Delay delay_msec="3000">
        <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
      </Delay>
    </RecoveryNode>
  </BehaviorTree>
</root>
