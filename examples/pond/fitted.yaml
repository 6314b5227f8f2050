# Found by 'situ fit'. A model takes these by naming this file under 'include'.
set:
  slopes.runs_off: 0.44736531325471895
  slopes.drains_in: 5.964306215094572 d
